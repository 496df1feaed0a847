#include "Images/FieldOfView.h"

#include "Images/Aperture.h"
#include "Intensity/Pointwise.h"
#include "Intensity/Statistics.h"
#include "Registration/Padding.h"
#include "Resample/Pyramid.h"
#include "Voxel.h"

namespace clreg
{
namespace
{
constexpr double ThinnedVoxels = 32768;
constexpr double LeastAbruptness = 0.75;     // A round outline's first slice has at most 0.58 of its third's content.
constexpr float  NoiseOfAPhotograph = 0.04F; // Around its aperture, as a share of its range.

bool
HasBlankFace(const Thinned & image, float blank)
{
  const Extent size = image.grid.size;
  for (int face = 0; face < 6; ++face)
  {
    const int  stride = StrideAlong(size, face / 2);
    const int  length = AlongAxis(size, face / 2);
    const auto lines = static_cast<int>(CountOf(size)) / length;
    int        line = 0;
    while (line < lines &&
           image.values[line % stride + (line / stride * length + face % 2 * (length - 1)) * stride] == blank)
    {
      ++line;
    }
    if (line == lines)
    {
      return true;
    }
  }
  return false;
}

struct Face
{
  bool isAbrupt = false;
  bool varies = false;
};

// Of the box around an image's content, by its outermost slice and the third.
Face
FaceOf(const Executor & executor, const Volume & image, Region box, int axis, bool isLast, float blank)
{
  constexpr std::int64_t across = 64;
  box.start[axis] = isLast ? box.End(axis) - 3 : box.start[axis];
  box.size[axis] = 3;
  Index counts{ std::min(box.size[0], across), std::min(box.size[1], across), std::min(box.size[2], across) };
  counts[axis] = 2;
  const Thinned      slices(executor, image, box, counts);
  std::vector<float> outer;
  double             inner = 0;
  for (std::size_t n = 0; n < slices.values.size(); ++n)
  {
    const bool isOuter = (n / StrideAlong(slices.grid.size, axis) % 2 == 1) == isLast;
    outer.insert(outer.end(), isOuter && slices.values[n] != blank ? 1 : 0, slices.values[n]);
    inner += !isOuter && slices.values[n] != blank ? 1 : 0;
  }
  const auto filled = static_cast<double>(outer.size());
  return { filled > LeastAbruptness * inner && 16 * outer.size() > slices.values.size(),
           std::adjacent_find(outer.begin(), outer.end(), std::not_equal_to()) != outer.end() };
}

// Padding cuts through the content. A box of one value on a darker or brighter ground is an object.
Region
InsideOfPadding(const Executor & executor, const Volume & image, float blank)
{
  const Region whole{ {}, IndexOf(image.size) };
  const Buffer isContent = executor.Allocate(CountOf(image.size));
  ChangeValues(executor, image, { CLREG_UNLIKE, blank, 0 }, {}, isContent);
  const Summary content = Summarize(executor, image, isContent);
  Region        box{ IndexOf(content.first), IndexOf(content.last) };
  for (int axis = 0; axis < 3; ++axis)
  {
    box.size[axis] += 1 - box.start[axis];
  }
  Region inside = whole;
  bool   isPadding = content.minimum < blank && blank < content.maximum;
  for (int face = 0; face < 6 && content.minimum < content.maximum; ++face)
  {
    const int          axis = face / 2;
    const bool         isLast = face % 2 == 1;
    const std::int64_t margin = isLast ? whole.End(axis) - box.End(axis) : box.start[axis];
    if (const Face found =
          margin > 0 && box.size[axis] > 3 ? FaceOf(executor, image, box, axis, isLast, blank) : Face();
        found.isAbrupt)
    {
      inside.start[axis] += isLast ? 0 : margin;
      inside.size[axis] -= margin;
      isPadding = isPadding || found.varies;
    }
  }
  return isPadding ? inside : whole;
}

// The surround has the value on which the corners agree best.
std::vector<float>
ApertureIn(const Thinned & image)
{
  const Extent size = image.grid.size;
  std::array   corners{ image.values[0], image.values[size.x - 1], image.values[image.values.size() - size.x],
                      image.values.back() };
  const auto   isFinite = [](float value) { return std::isfinite(value); };
  if (!std::all_of(corners.begin(), corners.end(), isFinite))
  {
    return {};
  }
  std::sort(corners.begin(), corners.end());
  const float        blank = corners[corners[1] - corners[0] <= corners[3] - corners[2] ? 1 : 2];
  std::vector<float> exact = ApertureOf(image, blank, 0);
  // A scanner's padding is exact, unlike the air around a limb that may be as round.
  if (!exact.empty() || size.z > 1 || !std::all_of(image.values.begin(), image.values.end(), isFinite))
  {
    return exact;
  }
  const auto [lowest, highest] = std::minmax_element(image.values.begin(), image.values.end());
  return ApertureOf(image, blank, NoiseOfAPhotograph * (*highest - *lowest));
}

Volume
ApertureVolumeOf(const Executor & executor, const Thinned & image)
{
  const std::vector<float> inside = ApertureIn(image);
  return inside.empty() ? Volume() : Volume{ executor.Upload(inside), image.grid.size, image.grid.indexToWorld };
}

std::optional<Region>
UnpaddedIn(const Executor & executor, const Volume & image, const Thinned & thinned)
{
  const float  blank = HasBlankFace(thinned, thinned.values.front()) ? thinned.values.front() : thinned.values.back();
  const Region whole{ {}, IndexOf(image.size) };
  const Region inside = HasBlankFace(thinned, blank) ? InsideOfPadding(executor, image, blank) : whole;
  return inside.size != whole.size ? std::optional(inside) : std::nullopt;
}
} // namespace

FieldOfView
FieldOfViewOf(const Executor & executor, const Volume & image)
{
  const Thinned thinned = Thinned::Of(executor, image, ThinnedVoxels);
  FieldOfView   view{ UnpaddedIn(executor, image, thinned), {} };
  view.aperture = ApertureVolumeOf(
    executor, view.unpadded ? Thinned::Of(executor, WithoutPadding(executor, image, view), ThinnedVoxels) : thinned);
  return view;
}

FieldOfView
PaddingOf(const Executor & executor, const Volume & image)
{
  return { UnpaddedIn(executor, image, Thinned::Of(executor, image, ThinnedVoxels)), {} };
}

FieldOfView
UncroppedFieldOfViewOf(const Executor & executor, const Volume & image)
{
  return { {}, ApertureVolumeOf(executor, Thinned::Of(executor, image, ThinnedVoxels)) };
}

Region
UnpaddedRegionOf(const Executor & host, const ImageView & image)
{
  return PaddingOf(host, ToFloat(host, image)).unpadded.value_or(Region{ {}, image.region.size });
}

Volume
WithoutPadding(const Executor & executor, const Volume & image, const FieldOfView & view)
{
  if (!view.unpadded)
  {
    return image;
  }
  Vector first{};
  std::copy(view.unpadded->start.begin(), view.unpadded->start.end(), first.begin());
  return OntoGrid(executor, image,
                  { {}, ExtentOf(view.unpadded->size), image.indexToWorld * AffineMap::Translation(first) },
                  Interpolation::Nearest);
}
} // namespace clreg
