#include "Images/PreparedImage.h"

#include "Intensity/Pointwise.h"
#include "Resample/Pyramid.h"
#include "clregErrors.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr double OutlierShare = 0.002;
constexpr double FewestVoxelsAcross = 14;
constexpr double AirInHounsfieldUnits = -1024;

Buffer
MaskOn(const Executor & executor, const ImageView & mask, const Volume & grid)
{
  const Volume values = ToFloat(executor, mask);
  ChangeValues(executor, values, { CLREG_NON_ZERO }, {}, values.values);
  return OntoGrid(executor, values, grid, Interpolation::Nearest).values;
}

// Scanners fill what lies outside their field of view with a value far below air's, and leave a gap between the two.
bool
IsPaddedCT(const Executor & executor, const Volume & image, Interval range)
{
  if (range.low > -1400)
  {
    return false;
  }
  const std::vector<Unsigned> hundreds = CountBins(executor, image, {}, { -1500, -800 }, 7);
  const double                gap = hundreds[1] + hundreds[2] + hundreds[3];
  const double                air = hundreds[4] + hundreds[5];
  return range.high > -800 && air > 4 * gap && air > 0.01 * static_cast<double>(CountOf(image.size));
}

Interval
RangeOf(const Executor & executor, const Volume & image, const Buffer & mask, const Summary & summary)
{
  Interval range = RobustRange(executor, image, mask, summary, OutlierShare);
  range.low = IsPaddedCT(executor, image, range) ? AirInHounsfieldUnits : range.low;
  return range;
}

// Padding far below the data would squeeze it all into one bin, so such a gap is cut to the data's own width.
Interval
WithoutWideGap(
  const Executor & executor, const Volume & image, const Buffer & mask, const Summary & summary, Interval range)
{
  if (range.low != summary.minimum)
  {
    return range;
  }
  const Buffer above = executor.Allocate(CountOf(image.size));
  ChangeValues(executor, image, { CLREG_ABOVE, summary.minimum }, mask, above);
  const Interval data = RobustRange(executor, image, above, Summarize(executor, image, above), OutlierShare);
  const double   width = data.high - data.low;
  return width > 0 && data.low - range.low > width ? Interval{ data.low - width, data.high } : range;
}

double
BreadthOf(const Volume & image, int voxels)
{
  double room = voxels;
  int    dimension = 0;
  for (int axis = 0; axis < 3; ++axis)
  {
    if (IndexOf(image.size)[axis] > 1)
    {
      room *= image.indexToWorld.Scales()[axis];
      ++dimension;
    }
  }
  return std::pow(room, 1.0 / dimension);
}

AffineMap
BoxAround(const Summary & summary, Extent size)
{
  AffineMap box;
  for (int axis = 0; axis < 3; ++axis)
  {
    const double first = std::max(static_cast<double>(IndexOf(summary.first)[axis]) - 0.5, 0.0);
    const double last =
      std::min(static_cast<double>(IndexOf(summary.last)[axis]) + 0.5, static_cast<double>(IndexOf(size)[axis] - 1));
    box.rows[axis][axis] = last - first;
    box.rows[axis][3] = first;
  }
  return box;
}
} // namespace

double
GeometricMean(const Vector & values, const Vector & lengths)
{
  double product = 1;
  int    count = 0;
  for (int axis = 0; axis < 3; ++axis)
  {
    product *= lengths[axis] > 0 ? values[axis] : 1;
    count += lengths[axis] > 0 ? 1 : 0;
  }
  return std::pow(product, 1.0 / count);
}

PreparedImage::PreparedImage(const Executor &          executor,
                             const RegistrationImage & input,
                             const PreparedImage *     fixed,
                             const Buffer &            pixels)
{
  const Volume  image = ToFloat(executor, input.image, pixels);
  const Summary whole = Summarize(executor, image, {});
  if (whole.count == 0)
  {
    throw InputError(input.name + " has no finite value");
  }
  Buffer        mask = input.mask ? MaskOn(executor, *input.mask, image) : Buffer();
  const Summary summary = mask ? Summarize(executor, image, mask) : whole;
  if (summary.count == 0)
  {
    throw InputError(input.maskName + " is empty or does not overlap " + input.name);
  }
  if (summary.minimum == summary.maximum)
  {
    throw InputError(input.name + " is constant" + (mask ? " inside its mask" : "") +
                     ", so nothing in it can be aligned");
  }

  const Interval wholeRange = RangeOf(executor, image, {}, whole);
  range = WithoutWideGap(executor, image, mask, summary, mask ? RangeOf(executor, image, mask, summary) : wholeRange);
  breadth = BreadthOf(image, summary.count);
  room = summary.count * std::abs(image.indexToWorld.Determinant());
  lengths =
    (image.indexToWorld * AffineMap::Scaling({ image.size.x - 1.0, image.size.y - 1.0, image.size.z - 1.0 })).Scales();
  background = wholeRange.low;
  boxToWorld = image.indexToWorld * BoxAround(summary, image.size);
  if (whole.count < CountOf(image.size))
  {
    const Buffer factors = mask;
    mask = mask ? mask : executor.Allocate(CountOf(image.size));
    ChangeValues(executor, image, { CLREG_IS_FINITE }, factors, mask);
  }
  ChangeValues(executor, image,
               { CLREG_RESCALE, static_cast<float>(range.low), static_cast<float>(1 / (range.high - range.low)) }, {},
               image.values);
  spacing = fixed != nullptr ? fixed->spacing : GeometricMean(image.indexToWorld.Scales(), boxToWorld.Scales());
  BuildPyramid(executor, image, mask, fixed != nullptr ? fixed->coarsestShrink : MostShrink);
}

void
PreparedImage::BuildPyramid(const Executor & executor, Volume image, const Buffer & mask, int mostShrink)
{
  Volume coverage{ mask, image.size, image.indexToWorld };
  for (int shrink = 1; shrink == 1 || (shrink <= mostShrink && breadth / (shrink * spacing) >= FewestVoxelsAcross);
       shrink *= 2)
  {
    const Volume grid = CoarserGrid(image, shrink * spacing);
    image = Shrink(executor, image, grid);
    levels[shrink].image = image;
    coarsestShrink = shrink;
    if (coverage.values)
    {
      // The threshold falls with the level, so that a mask one voxel thick survives.
      coverage = Shrink(executor, coverage, grid);
      levels[shrink].mask = executor.Allocate(CountOf(grid.size));
      ChangeValues(executor, coverage, { CLREG_ABOVE, 0.3F / static_cast<float>(shrink) }, {}, levels[shrink].mask);
    }
  }
}
} // namespace clreg
