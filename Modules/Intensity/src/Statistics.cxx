#include "Intensity/Statistics.h"

#include "Intensity/Histogram.h"
#include "IntensityProgram.h"

#include <algorithm>
#include <numeric>

namespace clreg
{
namespace
{
bool
Counts(const float * values, const float * mask, int n)
{
  return IsFinite(values[n]) != 0 && (mask == nullptr || mask[n] > 0);
}

CLREG_VECTORIZED Summary
SummarizeRow(const float * values, const float * mask, Extent size, int row)
{
  constexpr int            lanes = 8;
  std::array<float, lanes> minima{};
  std::array<float, lanes> maxima{};
  std::array<float, lanes> sums{};
  std::array<int, lanes>   counts{};
  minima.fill(CLREG_LARGEST_FLOAT);
  maxima.fill(-CLREG_LARGEST_FLOAT);
  const int first = row * size.x;
  for (int x = 0; x < size.x; x += lanes)
  {
    const int filled = std::min(lanes, size.x - x);
    for (int lane = 0; lane < filled; ++lane)
    {
      const float value = values[first + x + lane];
      const bool  counted = Counts(values, mask, first + x + lane);
      minima[lane] = AtMost(counted ? value : CLREG_LARGEST_FLOAT, minima[lane]);
      maxima[lane] = AtLeast(counted ? value : -CLREG_LARGEST_FLOAT, maxima[lane]);
      sums[lane] += counted ? value : 0;
      counts[lane] += counted ? 1 : 0;
    }
  }
  const int count = std::accumulate(counts.begin(), counts.end(), 0);
  if (count == 0)
  {
    return EmptySummary(size);
  }
  Summary summary{ *std::min_element(minima.begin(), minima.end()),
                   *std::max_element(maxima.begin(), maxima.end()),
                   std::accumulate(sums.begin(), sums.end(), 0.0F),
                   count,
                   { 0, row % size.y, row / size.y },
                   { size.x - 1, row % size.y, row / size.y } };
  while (!Counts(values, mask, first + summary.first.x))
  {
    ++summary.first.x;
  }
  while (!Counts(values, mask, first + summary.last.x))
  {
    --summary.last.x;
  }
  return summary;
}

// How many bins from one end lie wholly within `share` of the total.
template <typename TIterator>
int
BinsWithin(TIterator bin, double limit)
{
  int    bins = 0;
  double passed = *bin;
  while (passed <= limit)
  {
    passed += *++bin;
    ++bins;
  }
  return bins;
}
} // namespace

Summary
Summarize(const Executor & executor, const Volume & volume, const Buffer & mask)
{
  std::vector<Summary> parts;
  if (executor.OnDevice())
  {
    const auto count = static_cast<int>(CountOf(volume.size));
    const int  span = std::max(4096, DivideUp(count, 1024)); // Depends on the image alone, so that sums have one order.
    const int  groups = DivideUp(count, span);
    const Buffer summaries = executor.Allocate<Summary>(groups);
    executor.Launch({ IntensityProgram, "Summarize" }, OverGroups(groups), volume.values, mask, volume.size, span,
                    summaries);
    parts = executor.Download<Summary>(summaries, groups);
  }
  else
  {
    parts.resize(CountOf(volume.size) / volume.size.x);
    const auto summarizeRows = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
    {
      for (auto row = static_cast<int>(begin); row < end; ++row)
      {
        parts[row] = SummarizeRow(HostData(volume.values), HostData(mask), volume.size, row);
      }
    };
    executor.ParallelForRows(volume.size, summarizeRows);
  }
  Summary whole = EmptySummary(volume.size);
  double  sum = 0;
  for (const Summary & part : parts)
  {
    whole = MergeSummaries(whole, part);
    sum += part.sum;
  }
  whole.sum = static_cast<float>(sum);
  return whole;
}

std::vector<Unsigned>
CountBins(const Executor & executor, const Volume & volume, const Buffer & mask, Interval range, int bins)
{
  // Every guess is taken as right, so of the bins' starts only the two ends are read.
  std::vector<float> starts(bins + 1, -CLREG_LARGEST_FLOAT);
  starts.back() = CLREG_LARGEST_FLOAT;
  const BinTable table{ { static_cast<float>(range.low), static_cast<float>(bins / (range.high - range.low)), -1, 2,
                          bins },
                        executor.Upload(starts) };
  const Region   region{ {}, IndexOf(volume.size) };
  return executor.Download<Unsigned>(CountBins(executor, { volume.values, PixelType::Float32, region },
                                               { mask, PixelType::Float32, region }, table, bins),
                                     bins);
}

Interval
RobustRange(
  const Executor & executor, const Volume & volume, const Buffer & mask, const Summary & summary, double share)
{
  constexpr int  bins = 2048;
  constexpr int  enoughBins = 200;
  const Interval whole{ summary.minimum, summary.maximum };
  Interval       range = whole;
  // Zooms in until the range spans enough bins, or a float can no longer tell its ends apart.
  while (range.high - range.low > 1e-6 * std::max({ std::abs(range.low), std::abs(range.high), 1e-24 }))
  {
    const std::vector<Unsigned> counts = CountBins(executor, volume, mask, range, bins);
    const int                   below = BinsWithin(counts.begin(), share * summary.count);
    const int                   above = BinsWithin(counts.rbegin(), share * summary.count);
    const double                binWidth = (range.high - range.low) / bins;
    if (bins - below - above >= enoughBins)
    {
      return { range.low + below * binWidth, range.high - above * binWidth };
    }
    // One more bin at each end allows for the rounding of values to bins.
    range = { range.low + std::max(below - 1, 0) * binWidth, range.high - std::max(above - 1, 0) * binWidth };
  }
  return whole;
}
} // namespace clreg
