#include "Images/Pair.h"

#include "Metric/MutualInformation.h"

#include <algorithm>

namespace clreg
{
double
Pair::DrawnPerCounted() const
{
  const double breadth = std::min(fixed.breadth, moving.breadth * fixed.spacing / moving.spacing);
  double       ratio = 1;
  for (const double length : fixed.boxToWorld.Scales())
  {
    ratio *= length > 0 ? length / breadth : 1;
  }
  return std::max(ratio, 1.0);
}

int
Pair::SampleCount(int shrink, int mostCounted) const
{
  const double drawnPerCounted = DrawnPerCounted();
  double       voxels = 1;
  for (const double length : fixed.boxToWorld.Scales())
  {
    voxels *= 1 + length / (shrink * finestSpacing);
  }
  return static_cast<int>(
    std::min<double>({ std::max(voxels, 4096 * drawnPerCounted), mostCounted * drawnPerCounted, MostSamples }));
}

double
Pair::VoxelsBetween(const AffineMap & a, const AffineMap & b, int shrink) const
{
  const AffineMap difference = a.Inverse() * b;
  double          sum = 0;
  for (unsigned int corner = 0; corner < 8; ++corner)
  {
    const auto   along = [corner](unsigned int axis) { return (corner >> axis & 1U) != 0 ? 0.8 : 0.2; };
    const Vector from = fixed.boxToWorld({ along(0), along(1), along(2) });
    const Vector to = difference(from);
    sum += std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
  }
  return sum / (8 * shrink * finestSpacing);
}

Samples
Pair::SamplesOn(int shrink, int count, const PackedChain & chain, const AffineMap & worldToFrame) const
{
  const ImageLevel & level = fixed.At(shrink);
  const AffineMap    boxToIndex = level.image.indexToWorld.Inverse() * fixed.boxToWorld;
  Vector             first = boxToIndex({ 0, 0, 0 });
  Vector             last = boxToIndex({ 1, 1, 1 });
  for (int axis = 0; axis < 3; ++axis)
  {
    if (IndexOf(level.image.size)[axis] == 1)
    {
      first[axis] = last[axis] = 0;
    }
  }
  return DrawSamples(executor, level.image, level.mask, LatticeOver(first, last, count),
                     Compile<float>(chain, level.image.indexToWorld, worldToFrame));
}

MomentRule
Pair::RuleFor(Metric metric) const
{
  const Interval a = fixed.range;
  const Interval b = moving.range;
  return { metric == Metric::Correlation ? CLREG_CORRELATION : CLREG_RELATIVE_SQUARES,
           static_cast<float>((b.high - b.low) / (a.high - a.low)),
           static_cast<float>((b.low - a.low) / (a.high - a.low)) };
}

Information
Pair::SimilarityUnder(const PackedChain & chain, int shrink) const
{
  const ImageLevel & level = moving.At(shrink);
  MutualInformation  metric(
     executor, SamplesOn(shrink, SampleCount(shrink, RoughSamples), chain, level.image.indexToWorld.Inverse()),
     level.image, level.mask, 1);
  metric.Evaluate(executor.Upload(std::vector{ ToPointMap<float>({}) }));
  return metric.Results().front();
}
} // namespace clreg
