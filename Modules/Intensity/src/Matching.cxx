#include "clregMatching.h"

#include "Compute/Blocks.h"
#include "Compute/ImageJob.h"
#include "Intensity/Histogram.h"
#include "MapIntensitiesProgram.h"
#include "SegmentMath.h"

namespace clreg
{
namespace
{
void
MapIntensities(const Executor &             executor,
               const PixelBuffer &          input,
               const std::vector<Segment> & plan,
               bool                         rounds,
               const PixelBuffer &          output)
{
  const auto   total = static_cast<int>(input.region.Count());
  const auto   segmentCount = static_cast<int>(plan.size());
  const Buffer segments = executor.Upload(plan);
  if (executor.OnDevice())
  {
    executor.Launch({ MapIntensitiesProgram, "MapIntensities",
                      TypeOptions("PIXEL", input.type) + TypeOptions("OUTPUT", output.type) + " -DREAL=double" },
                    OverItems(total), input.pixels, output.pixels, total, segments, segmentCount, rounds ? 1 : 0);
    return;
  }
  ForEachBlock(executor, total,
               [&](std::ptrdiff_t first, int count)
               {
                 Block<double> values;
                 LoadBlock(input, first, count, values.data());
                 for (int n = 0; n < count; ++n)
                 {
                   values[n] = MappedIntensity(values[n], HostData<double>(segments), segmentCount);
                 }
                 StoreBlock(values.data(), count, rounds ? Rounding::ToNearest : Rounding::TowardZero, output, first);
               });
}
} // namespace

std::vector<Segment>
SegmentsBetween(const std::vector<double> & from, const std::vector<double> & to)
{
  std::vector<Segment> segments;
  double               start = -HUGE_VAL; // A quantile may lie below the threshold, and then starts nothing.
  for (std::size_t knot = 0; knot < from.size(); ++knot)
  {
    const double width = knot + 1 < from.size() ? from[knot + 1] - from[knot] : 0;
    const bool   isFlat = std::abs(width) <= 0.1 * std::numeric_limits<double>::epsilon(); // As in ITK.
    start = knot > 0 ? std::max(start, from[knot]) : start;
    segments.push_back({ start, from[knot], to[knot], isFlat ? 0 : (to[knot + 1] - to[knot]) / width });
  }
  return segments;
}

BackendReport
MatchIntensities(const Execution &                execution,
                 const ImageView &                source,
                 const std::optional<ImageView> & reference,
                 const OutputView &               output,
                 const MatchSteps &               steps)
{
  Workload workload = WorkloadOver(source, 8e-9);
  workload.transferBytes += TransferBytesOf(output) + (reference ? WorkloadOver(*reference, 0).transferBytes : 0);
  workload.needsDoubles = true;
  const auto job = [&](const Executor & executor)
  {
    const PixelBuffer          pixels = Fetch(executor, source);
    const PixelCensus          other(executor, { reference ? Fetch(executor, *reference) : PixelBuffer() });
    const std::vector<Segment> plan = steps.plan(PixelCensus(executor, { pixels }), reference ? &other : nullptr);
    const auto                 fill = [&](const PixelBuffer & result)
    {
      MapIntensities(executor, ComponentOf(executor, pixels, 0, pixels.type, output.region), plan, steps.rounds,
                     result);
      if (steps.inspect)
      {
        steps.inspect(PixelCensus(executor, { result }));
      }
    };
    Produce(executor, output, fill);
  };
  return RunOnBackend(execution, workload, job);
}
} // namespace clreg
