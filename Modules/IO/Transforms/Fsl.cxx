#include "IO/Axes.h"
#include "Nifti/NiftiHeader.h"
#include "Transforms/ForeignReaders.h"
#include "clregErrors.h"

#include <cmath>

// FSL's coordinates are voxel indices times the spacing, with x reversed if the grid is right-handed. Its matrices go
// from the moving image to the fixed one, and its fields the other way.
namespace clreg
{
namespace
{
bool
IsReversedInFsl(const Image & image)
{
  return image.spaceCode > 0 && image.view.indexToWorld.Determinant() > 0;
}

AffineMap
IndexToFsl(const Image & image)
{
  const AffineMap reversal = AffineMap::Translation({ static_cast<double>(image.view.region.size[0] - 1), 0, 0 }) *
                             AffineMap::Scaling({ -1, 1, 1 });
  return AffineMap::Scaling(image.statedSpacing.value_or(image.view.indexToWorld.Scales())) *
         (IsReversedInFsl(image) ? reversal : AffineMap());
}

AffineMap
FslToWorld(const Image & image)
{
  return image.view.indexToWorld * IndexToFsl(image).Inverse();
}

// The share of a lattice over the field that a map from its indices to FSL's coordinates takes into the image.
double
ShareInside(const Image & field, const AffineMap & map, const Image & image)
{
  constexpr int   across = 10;
  const AffineMap toIndex = IndexToFsl(image).Inverse() * map;
  int             inside = 0;
  for (int n = 0; n < across * across * across; ++n)
  {
    const auto along = [&](int axis, int step)
    { return (step % across + 0.5) / across * static_cast<double>(field.view.region.size[axis] - 1); };
    const Vector at = toIndex({ along(0, n), along(1, n / across), along(2, n / across / across) });
    const auto   isIn = [&](int axis)
    { return at[axis] > -0.5 && at[axis] < static_cast<double>(image.view.region.size[axis]) - 0.5; };
    inside += isIn(0) && isIn(1) && isIn(2) ? 1 : 0;
  }
  return inside / std::pow(across, 3);
}

// The file does not say. A reading is taken only if the other mirrors or flattens the image, or mostly misses it.
bool
HoldsFslPositions(const Image & field, const std::string & path, const Image & moving)
{
  const AffineMap absolute = NearestAffineTo(field);
  const AffineMap relative = SumOf(absolute, IndexToFsl(field));
  const auto      couldBe = [&](const AffineMap & map) { return CouldAlignImages(map * IndexToFsl(field).Inverse()); };
  if (couldBe(absolute) != couldBe(relative))
  {
    return couldBe(absolute);
  }
  const std::array shares{ ShareInside(field, absolute, moving), ShareInside(field, relative, moving) };
  if (!couldBe(absolute) || std::max(shares[0], shares[1]) <= 4 * std::min(shares[0], shares[1]))
  {
    throw InputError("may hold shifts or positions; give it as [" + path + ",relative] or [" + path + ",absolute]");
  }
  return shares[0] > shares[1];
}

// The header has the knots' spacing in voxels, the fixed image's spacing as the intent's parameters, and the starting
// matrix as its sform. A point goes to that matrix's inverse of it, plus the spline.
Chain
FnirtSpline(Image knots, const NiftiHeader & header, const Image & fixed, const Image & moving)
{
  if (header.intentCode != Meaning::FnirtCubic || IsReversedInFsl(fixed) ||
      *std::min_element(&header.pixdim[1], &header.pixdim[4]) < 2)
  {
    throw InputError("FNIRT's coefficients are read only for cubic splines on a fixed image in radiological order; "
                     "write their field with fnirtfileutils --withaff");
  }
  const AffineMap start = header.sformCode > 0 ? header.srow : AffineMap();
  const AffineMap toWorld = (FslToWorld(fixed) * start).WithoutOffset();
  knots = WithEachVector(knots, [&](const Vector &, const Vector & shift) { return toWorld(shift); });
  knots.view.indexToWorld = FslToWorld(fixed) * AffineMap::Scaling(header.intentP) *
                            AffineMap::Scaling({ header.pixdim[1], header.pixdim[2], header.pixdim[3] }) *
                            AffineMap::Translation({ -1, -1, -1 });
  knots.CheckGrid();
  return { SplineOfField(knots, 3, false), FlirtMap(start, fixed, moving) };
}
} // namespace

AffineMap
FlirtMap(const AffineMap & matrix, const Image & fixed, const Image & moving)
{
  return FslToWorld(moving) * matrix.Inverse() * FslToWorld(fixed).Inverse();
}

std::string
FlirtText(const AffineMap & map, const Image & fixed, const Image & moving)
{
  return MatrixText(FslToWorld(fixed).Inverse() * map.Inverse() * FslToWorld(moving), "  ", "  \n");
}

Chain
FnirtChain(
  const Image & volumes, const std::string & path, const std::string & sense, const Image & fixed, const Image & moving)
{
  Image field = VolumesAsComponents(volumes);
  if (field.meaning.intent > Meaning::FnirtField)
  {
    return FnirtSpline(field, ReadNiftiHeader(path), fixed, moving);
  }
  const AffineMap toFsl = IndexToFsl(field);
  const AffineMap toWorld = FslToWorld(fixed).WithoutOffset();
  const bool      arePositions = sense == "absolute" || (sense != "relative" && HoldsFslPositions(field, path, moving));
  field = WithEachVector(field, [&](const Vector & index, const Vector & vector)
                         { return toWorld(arePositions ? Difference(vector, toFsl(index)) : vector); });
  field.view.indexToWorld = FslToWorld(fixed) * toFsl;
  return { DisplacementField{ field.View(), field.pixels }, FlirtMap({}, fixed, moving) };
}

Image
FnirtField(const Image & displacements, const Image & moving)
{
  Image grid = displacements;
  grid.statedSpacing.reset(); // As it will be written.
  const AffineMap toFsl = IndexToFsl(grid);
  const AffineMap toMoving = FslToWorld(moving).Inverse();
  Image           volumes = ComponentsAsVolumes(WithEachVector(
              grid, [&](const Vector & index, const Vector & shift)
              { return Difference(toMoving(AffineMap::Translation(shift)(grid.view.indexToWorld(index))), toFsl(index)); }));
  volumes.meaning = { Meaning::FnirtField, "relative" };
  volumes.volumeSpacing = 1;
  return volumes;
}
} // namespace clreg
