#include "Images/Pair.h"

#include "Metric/MutualInformation.h"

namespace clreg
{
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
Pair::SimilarityUnder(const PackedChain & chain) const
{
  const ImageLevel & level = moving.At(1);
  MutualInformation  metric(executor, SamplesOn(1, 32768, chain, level.image.indexToWorld.Inverse()), level.image,
                            level.mask, 1);
  metric.Evaluate(executor.Upload(std::vector{ ToPointMap<float>({}) }));
  return metric.Results().front();
}
} // namespace clreg
