#include "Metric/GridMetric.h"

#include "Compute/Voxels.h"
#include "GridMetricMath.h"
#include "GridMetricProgram.h"
#include "Intensity/Statistics.h"
#include "Measures.h"
#include "MovingImage.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
Interval
RangeToBin(const Executor & executor, const MaskedVolume & side)
{
  const Summary summary = Summarize(executor, side.image, side.mask);
  if (!(summary.minimum < summary.maximum))
  {
    throw InputError("an image is constant, or has no voxel, where it is compared, so it has no mutual information");
  }
  return { summary.minimum, summary.maximum };
}
} // namespace

GridPulls
PullsOnGrid(const Executor &     executor,
            const GridMetric &   metric,
            int                  dimension,
            const MaskedVolume & fixed,
            const MaskedVolume & moving)
{
  const Extent size = fixed.image.size;
  const Vector spacing = fixed.image.indexToWorld.Scales();
  MetricSetup  setup;
  setup.kind = metric.kind;
  setup.dimension = dimension;
  setup.domain.region.size = IndexOf(size);
  setup.windows = metric.windows;
  setup.gradientSigma = metric.smoothsGradient ? *std::max_element(spacing.begin(), spacing.begin() + dimension) : 0;
  ParzenBins fixedBins{};
  if (metric.kind == MetricKind::Mattes)
  {
    const auto binsOver = [&](Interval range)
    {
      setup.bins = metric.bins;
      setup.lowest = range.low;
      setup.highest = range.high;
      return BinsOf(setup);
    };
    fixedBins = binsOver(RangeToBin(executor, fixed));
    binsOver(RangeToBin(executor, moving));
  }

  SampleList list;
  list.count = list.movedCount = static_cast<int>(CountOf(size));
  list.samples = executor.Allocate<Quad>(list.count);
  ForEachVoxel<ListVoxel>(executor, { GridMetricProgram, "ListVoxels" }, size, fixedBins, fixed.image.values,
                          fixed.mask, moving.mask, list.samples);
  const MovingImage image(executor, setup, moving.image);
  const Buffer      seen = image.See(executor, list, Compile<float>({}, {}, {}), true);
  MetricResult      result;
  const Weighing    weighing = Measure(executor, setup, list, seen, true, result);
  WeighGradients(executor, list, seen, weighing);
  return { result.value, seen, image.GradientToWorld(), weighing.scale };
}
} // namespace clreg
