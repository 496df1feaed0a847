#include "Compute/Blocks.h"
#include "Intensity/Histogram.h"

#include <numeric>

namespace clreg
{
namespace
{
struct Part
{
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  double sum = 0;
  double count = 0;
};

Part
Merged(const Part & a, const Part & b)
{
  return b.count > 0 ? Part{ std::min(a.low, b.low), std::max(a.high, b.high), a.sum + b.sum, a.count + b.count } : a;
}

CLREG_VECTORIZED Part
PartOf(const Block<double> & values, const Block<int> & includes)
{
  constexpr int             lanes = 20; // Of a block, each with an order of its own.
  std::array<double, lanes> lows;
  std::array<double, lanes> highs;
  std::array<double, lanes> sums{};
  std::array<double, lanes> counts{};
  lows.fill(HUGE_VAL);
  highs.fill(-HUGE_VAL);
  for (int first = 0; first < BlockLength; first += lanes)
  {
    CLREG_SIMD
    for (int lane = 0; lane < lanes; ++lane)
    {
      const double value = values[first + lane];
      const bool   isCounted = IsFinitePixel(value) * includes[first + lane] != 0;
      lows[lane] = AtMost(isCounted ? value : HUGE_VAL, lows[lane]);
      highs[lane] = AtLeast(isCounted ? value : -HUGE_VAL, highs[lane]);
      sums[lane] += isCounted ? value : 0;
      counts[lane] += isCounted ? 1 : 0;
    }
  }
  Part part;
  for (int lane = 0; lane < lanes; ++lane)
  {
    part = Merged(part, { lows[lane], highs[lane], sums[lane], counts[lane] });
  }
  return part;
}

std::vector<Part>
PartsOnHost(const Executor & executor, const PixelBuffer & image, const PixelBuffer & mask)
{
  std::vector<Part> parts(DivideUp(static_cast<int>(image.region.Count()), BlockLength));
  ForEachBlock(executor, image.region.Count(),
               [&](std::ptrdiff_t first, int count)
               {
                 Block<double> values;
                 Block<int>    includes;
                 LoadBlock(image, first, count, values.data());
                 LoadMaskBlock(mask, first, count, includes.data());
                 std::fill(values.begin() + count, values.end(), 0);
                 std::fill(includes.begin() + count, includes.end(), 0);
                 parts[first / BlockLength] = PartOf(values, includes);
               });
  return parts;
}

std::vector<double>
Downloaded(const Executor & executor, const Buffer & buffer, PixelType type, int count)
{
  return VisitPixelType(type,
                        [&](auto pixel)
                        {
                          const auto values = executor.Download<decltype(pixel)>(buffer, count);
                          return std::vector<double>(values.begin(), values.end());
                        });
}

std::vector<Part>
PartsOnDevice(const Executor & executor, const PixelBuffer & image, const PixelBuffer & mask)
{
  const auto   count = static_cast<int>(image.region.Count());
  const int    span = std::max(4096, DivideUp(count, 2048));
  const int    groups = DivideUp(count, span);
  const Buffer endsThere = executor.Allocate<double>(2 * groups);
  const Buffer totalsThere = executor.Allocate<double>(2 * groups);
  executor.Launch(HistogramKernel(executor, "MeasureSpread", image, mask), OverGroups(groups), image.pixels,
                  mask.pixels, count, span, endsThere, totalsThere);
  const auto ends = Downloaded(executor, endsThere, image.type, 2 * groups);
  const auto totals =
    Downloaded(executor, totalsThere, executor.Info().hasDoubles ? PixelType::Float64 : PixelType::Float32, 2 * groups);
  std::vector<Part> parts;
  for (int n = 0; n < 2 * groups; n += 2)
  {
    parts.push_back({ ends[n], ends[n + 1], totals[n], totals[n + 1] });
  }
  return parts;
}
} // namespace

Spread
SpreadOf(const Executor & executor, const PixelBuffer & image, const PixelBuffer & mask)
{
  const std::vector<Part> parts = (executor.OnDevice() ? PartsOnDevice : PartsOnHost)(executor, image, mask);
  const Part              whole = std::accumulate(parts.begin(), parts.end(), Part(), Merged);
  if (whole.count == 0)
  {
    return {};
  }
  return { whole.low, whole.high, std::clamp(whole.sum / whole.count, whole.low, whole.high),
           static_cast<std::size_t>(whole.count) };
}
} // namespace clreg
