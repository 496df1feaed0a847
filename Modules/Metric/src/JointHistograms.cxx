#include "Metric/JointHistograms.h"

#include "MutualInformationProgram.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace clreg
{
namespace
{
constexpr std::ptrdiff_t Cells = JointHistograms::Cells;
using Table = std::array<float, Cells>;

// As SmoothedCell, one axis at a time, so that it vectorises.
CLREG_VECTORIZED Table
Smoothed(const Table & table)
{
  Table smoothed;
  for (std::ptrdiff_t own = 0; own < Cells; own += CLREG_BINS)
  {
    const std::ptrdiff_t up = own > 0 ? own - CLREG_BINS : own;
    const std::ptrdiff_t down = own + CLREG_BINS < Cells ? own + CLREG_BINS : own;
    float                sums[CLREG_BINS + 2];
    for (int n = 0; n < CLREG_BINS; ++n)
    {
      sums[n + 1] = table[up + n] + table[down + n] + 4 * table[own + n];
    }
    sums[0] = sums[1];
    sums[CLREG_BINS + 1] = sums[CLREG_BINS];
    for (int n = 0; n < CLREG_BINS; ++n)
    {
      smoothed[own + n] = (sums[n] + sums[n + 2] + 4 * sums[n + 1]) * (1.0F / 36);
    }
  }
  return smoothed;
}

CLREG_VECTORIZED Information
EvaluateHistogram(const Unsigned * histogram, int bins, float * derivatives)
{
  Table table;
  std::transform(histogram, histogram + Cells, table.begin(), [](Unsigned count) { return static_cast<float>(count); });
  const Table joint = Smoothed(table);

  std::array<float, std::size_t{ 2 } * CLREG_BINS> lines{};
  for (int line = 0; line < 2 * CLREG_BINS; ++line)
  {
    lines[line] = LineSum(joint.data(), line);
  }
  const float counted = LineSum(lines.data(), 0);
  const float total = AtLeast(counted, 1.0F);
  auto        logLines = lines;
  std::transform(lines.begin(), lines.end(), logLines.begin(),
                 [total](float count) { return LogOfShare(count, total); });

  std::array<float, CLREG_BINS> columnSums{};
  for (int row = 0; row < Cells; row += CLREG_BINS)
  {
    for (int n = 0; n < CLREG_BINS; ++n)
    {
      const float logShare = LogOfShare(joint[row + n], total);
      table[row + n] = logShare - logLines[CLREG_BINS + n];
      columnSums[n] -= joint[row + n] * logShare;
    }
  }
  const double jointSum = std::accumulate(columnSums.begin(), columnSums.end(), 0.0);
  const Table  logRatios = Smoothed(table);
  for (int cell = 0; cell < Cells; ++cell)
  {
    derivatives[cell] = InformationDerivative(logRatios.data(), cell, total, bins);
  }
  return InformationFrom(lines.data(), logLines.data(), static_cast<float>(jointSum), counted);
}
} // namespace

JointHistograms::JointHistograms(const Executor & executor, std::ptrdiff_t histogramCount, int usedBins)
  : count(histogramCount)
  , bins(usedBins)
  , counts(executor.Allocate<Unsigned>(count * Cells))
  , next(executor.Zeros<Unsigned>(count * Cells))
  , derivatives(executor.Allocate(count * Cells))
  , results(executor.Allocate<Information>(count))
{
}

void
JointHistograms::Restart(const Executor & executor)
{
  std::swap(counts, next);
  if (!executor.OnDevice())
  {
    executor.Zero(counts, count * Cells * sizeof(Unsigned));
  }
}

void
JointHistograms::Evaluate(const Executor & executor) const
{
  if (executor.OnDevice())
  {
    executor.Launch({ MutualInformationProgram, "EvaluateInformation" }, OverGroups(1, static_cast<int>(count)), counts,
                    bins, derivatives, results);
    return;
  }
  executor.ParallelFor(count, 1,
                       OneByOne(
                         [&](std::ptrdiff_t n)
                         {
                           HostData<Information>(results)[n] = EvaluateHistogram(
                             HostData<Unsigned>(counts) + n * Cells, bins, HostData(derivatives) + n * Cells);
                         }));
}
} // namespace clreg
