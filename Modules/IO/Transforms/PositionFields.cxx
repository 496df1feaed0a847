#include "IO/Axes.h"
#include "Transforms/ForeignReaders.h"
#include "clregErrors.h"

// NiftyReg's and SPM's fields, whose vectors are in RAS and mostly say where a voxel goes, not how far.
namespace clreg
{
namespace
{
constexpr const char * NiftyRegName = "NREG_TRANS";

// The intent's first parameter.
enum NiftyRegKind
{
  Positions = 0,
  Shifts = 1,
  CubicGrid = 2,
  LinearGrid = 6
};

template <typename TValue>
void
ChangeEach(const Image & from, const std::function<Vector(const Vector &, const Vector &)> & change, TValue * to)
{
  const TValue * values = HostData<TValue>(from.pixels);
  const Index &  size = from.view.region.size;
  for (std::int64_t n = 0; n < size[0] * size[1] * size[2]; ++n)
  {
    const Index index{ n % size[0], n / size[0] % size[1], n / size[0] / size[1] };
    Vector      vector{};
    std::copy_n(values + n * from.dimension, from.dimension, vector.begin());
    vector =
      change({ static_cast<double>(index[0]), static_cast<double>(index[1]), static_cast<double>(index[2]) }, vector);
    std::transform(vector.begin(), vector.begin() + from.dimension, to + n * from.dimension,
                   [](double x) { return static_cast<TValue>(x); });
  }
}
} // namespace

Image
WithEachVector(const Image & field, const std::function<Vector(const Vector &, const Vector &)> & change)
{
  const Image from = IsInteger(field.view.type) ? field.As(PixelType::Float32) : field;
  Image       to = from.Blank(from.view.type, PixelKind::Vector, from.dimension);
  from.view.type == PixelType::Float32 ? ChangeEach(from, change, HostData<float>(to.pixels))
                                             : ChangeEach(from, change, HostData<double>(to.pixels));
  return to;
}

Vector
Difference(const Vector & a, const Vector & b)
{
  return { a[0] - b[0], a[1] - b[1], a[2] - b[2] };
}

// These programs' images start exactly where their splines do, and rounding must not leave a voxel outside.
Spline
SplineOfField(const Image & field, int order, bool continues)
{
  const Index & size = field.view.region.size;
  const Index   margin{ 2, 2, field.dimension == 3 ? 2 : 0 };
  Spline        spline{ field.view.indexToWorld * AffineMap::Translation({ -2, -2, -static_cast<double>(margin[2]) }),
                 { size[0] + 4, size[1] + 4, size[2] + 2 * margin[2] },
                 {},
                 order };
  const auto    count = static_cast<std::int64_t>(spline.KnotCount());
  if (spline.KnotCount() > MostChainKnots)
  {
    throw InputError("has more than 2^28 control points");
  }
  const Image given = field.As(PixelType::Float64);
  const auto  values = std::make_shared<std::vector<double>>(field.dimension * count);
  for (std::int64_t n = 0; n < count; ++n)
  {
    const Index at{ n % spline.size[0] - 2, n / spline.size[0] % spline.size[1] - 2,
                    n / spline.size[0] / spline.size[1] - margin[2] };
    Index       nearest{};
    std::transform(at.begin(), at.end(), size.begin(), nearest.begin(),
                   [](auto index, auto end) { return std::clamp<std::int64_t>(index, 0, end - 1); });
    for (int axis = 0; axis < field.dimension && (continues || nearest == at); ++axis)
    {
      (*values)[axis * count + n] = HostData<double>(
        given.pixels)[((nearest[2] * size[1] + nearest[1]) * size[0] + nearest[0]) * field.dimension + axis];
    }
  }
  spline.coefficients = { values, values->data() };
  return spline;
}

bool
HoldsPositions(const Image & field)
{
  const bool    isSaid = field.meaning.name == NiftyRegName || field.meaning.name == "Mapping";
  const Index & size = field.view.region.size;
  if (!field.meaning.isBare || *std::min_element(size.begin(), size.end()) < 2)
  {
    return isSaid;
  }
  const AffineMap byPlace = NearestAffineTo(field) * field.view.indexToWorld.Inverse();
  const bool      couldBePositions = CouldAlignImages(FlipXY * byPlace);
  const bool      couldBeShifts = CouldAlignImages(SumOf(byPlace, {}));
  if (couldBePositions == couldBeShifts && !isSaid)
  {
    throw InputError("does not say whether it holds displacements or positions; give it as [FILE,itk] or [FILE,spm]");
  }
  return couldBePositions || !couldBeShifts;
}

Chain::value_type
StepOfPositions(const Image & field)
{
  const double kind = field.meaning.name == NiftyRegName ? field.meaning.parameters[0] : double{ Positions };
  if (kind != Positions && kind != Shifts && kind != CubicGrid && kind != LinearGrid)
  {
    throw InputError("holds NiftyReg's velocities; write their deformation with reg_transform -def");
  }
  const Image shifts =
    WithEachVector(field, [&](const Vector & index, const Vector & vector)
                   { return Difference(FlipXY(vector), kind == Shifts ? Vector{} : field.view.indexToWorld(index)); });
  if (kind == CubicGrid || kind == LinearGrid)
  {
    return SplineOfField(shifts, kind == CubicGrid ? 3 : 1, true);
  }
  return DisplacementField{ shifts.View(), shifts.pixels };
}

Image
NiftyRegField(const Image & displacements)
{
  Image positions =
    WithEachVector(displacements, [&](const Vector & index, const Vector & shift)
                   { return FlipXY(AffineMap::Translation(shift)(displacements.view.indexToWorld(index))); });
  positions.meaning = { Meaning::Vectors, NiftyRegName, { Positions } };
  return positions;
}
} // namespace clreg
