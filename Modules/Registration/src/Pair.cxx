#include "Pair.h"

namespace clreg
{
MutualInformation
Pair::MetricOn(int shrink, int count, const PackedChain & chain, const AffineMap & worldToFrame, int mapCount) const
{
  const Level &   level = fixed.At(shrink);
  const AffineMap boxToIndex = level.image.indexToWorld.Inverse() * fixed.BoxToWorld();
  Vector          first = boxToIndex({ 0, 0, 0 });
  Vector          last = boxToIndex({ 1, 1, 1 });
  for (int axis = 0; axis < 3; ++axis)
  {
    if (IndexOf(level.image.size)[axis] == 1)
    {
      first[axis] = last[axis] = 0;
    }
  }
  Samples samples = DrawSamples(executor, level.image, level.mask, LatticeOver(first, last, count),
                                Compile<float>(chain, level.image.indexToWorld, worldToFrame));
  return { executor, std::move(samples), moving.At(shrink).image, moving.At(shrink).mask, mapCount };
}

double
Pair::SimilarityUnder(const PackedChain & chain) const
{
  MutualInformation metric = MetricOn(1, 32768, chain, moving.At(1).image.indexToWorld.Inverse(), 1);
  metric.Evaluate(executor.Upload(std::vector{ ToPointMap<float>({}) }));
  return metric.Results().front().mutual;
}
} // namespace clreg
