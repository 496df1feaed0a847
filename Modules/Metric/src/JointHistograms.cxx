#include "Metric/JointHistograms.h"

#include "MutualInformationProgram.h"

#include <algorithm>
#include <array>

namespace clreg
{
namespace
{
constexpr std::ptrdiff_t Cells = JointHistograms::Cells;
using Table = std::array<float, Cells>;

Table
Smoothed(const Table & table)
{
  Table smoothed;
  for (int cell = 0; cell < Cells; ++cell)
  {
    smoothed[cell] = SmoothedCell(table.data(), cell);
  }
  return smoothed;
}

Information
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

  double jointSum = 0;
  for (int cell = 0; cell < Cells; ++cell)
  {
    const float logShare = LogOfShare(joint[cell], total);
    table[cell] = logShare - logLines[CLREG_BINS + cell % CLREG_BINS];
    jointSum -= joint[cell] * logShare;
  }
  const Table logRatios = Smoothed(table);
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
