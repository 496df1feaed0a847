#include "MutualInformation.h"

#include "MutualInformationProgram.h"
#include "Sampling.h"

#include <algorithm>
#include <mutex>
#include <numeric>

// The buffers' layouts are described in MutualInformation.cl.
namespace clreg
{
namespace
{
constexpr std::ptrdiff_t Cells = std::ptrdiff_t{ CLREG_CELLS };
using Table = std::array<float, Cells>;

CLREG_VECTORIZED void
CountBlock(const float *         samples,
           std::ptrdiff_t        plane,
           int                   count,
           const PointMap<float> map,
           const Volume &        moving,
           const float *         mask,
           float *               warped,
           Unsigned *            histogram)
{
  PointBlock<float> points;
  points.count = count;
  for (int n = 0; n < count; ++n)
  {
    points.Set(n, MapPoint(&map, samples[n], samples[n + plane], samples[n + 2 * plane]));
  }
  const SlopeSampler image(HostData(moving.values), moving.size, points);
  const IndexBox     box = WholeBox(moving.size);
  int                cells[BlockSize];
  int                upperWeights[BlockSize];
  CLREG_SIMD
  for (int n = 0; n < count; ++n)
  {
    const float              fixed = samples[n + 3 * plane];
    const SlopedValue<float> sample = image.At(n);
    const JointBin           bin = JointBinOf(fixed, sample.value);
    cells[n] =
      (static_cast<int>(fixed >= 0) & IsInside(box, points.x[n], points.y[n], points.z[n])) != 0 ? bin.cell : -1;
    upperWeights[n] = bin.upperWeight;
    warped[n + plane] = sample.dx;
    warped[n + 2 * plane] = sample.dy;
    warped[n + 3 * plane] = sample.dz;
  }
  for (int n = 0; n < count; ++n)
  {
    const bool counts =
      cells[n] >= 0 && (mask == nullptr || IsCovered(mask, moving.size, points.x[n], points.y[n], points.z[n]) != 0);
    warped[n] = counts ? static_cast<float>(cells[n]) : CLREG_LEFT_OUT;
    if (counts)
    {
      histogram[cells[n]] += CLREG_SAMPLE_WEIGHT - upperWeights[n];
      histogram[cells[n] + 1] += upperWeights[n];
    }
  }
}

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
EvaluateHistogram(Unsigned * histogram, float * slopes)
{
  Table table;
  std::transform(histogram, histogram + Cells, table.begin(), [](Unsigned count) { return static_cast<float>(count); });
  std::fill_n(histogram, Cells, 0);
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
    slopes[cell] = InformationSlope(logRatios.data(), cell, total);
  }
  return InformationFrom(lines.data(), logLines.data(), static_cast<float>(jointSum), counted);
}

CLREG_VECTORIZED void
SumBlockGradient(
  const float * samples, const float * warped, std::ptrdiff_t plane, int count, const float * slopes, float * partial)
{
  float sums[12][BlockSize] = {};
  for (int first = 0; first < count; first += BlockSize)
  {
    const int lanes = std::min(BlockSize, count - first);
    float     weights[BlockSize];
    for (int n = 0; n < lanes; ++n)
    {
      weights[n] = warped[first + n] < 0 ? 0 : slopes[static_cast<int>(warped[first + n])];
    }
    for (std::ptrdiff_t axis = 0; axis < 3; ++axis)
    {
      for (int n = 0; n < lanes; ++n)
      {
        const float slope = weights[n] * warped[first + n + (axis + 1) * plane];
        sums[4 * axis][n] += slope * samples[first + n];
        sums[4 * axis + 1][n] += slope * samples[first + n + plane];
        sums[4 * axis + 2][n] += slope * samples[first + n + 2 * plane];
        sums[4 * axis + 3][n] += slope;
      }
    }
  }
  for (int entry = 0; entry < 12; ++entry)
  {
    partial[entry] = std::accumulate(sums[entry], sums[entry] + BlockSize, 0.0F);
  }
}
} // namespace

MutualInformation::MutualInformation(
  const Executor & executor, Samples samples, Volume moving, Buffer movingMask, int mapCount)
  : m_Executor(executor)
  , m_Samples(std::move(samples))
  , m_Moving(std::move(moving))
  , m_MovingMask(std::move(movingMask))
  , m_MapCount(mapCount)
  , m_Warped(executor.Allocate(4 * m_MapCount * m_Samples.count))
  , m_Histograms(executor.Zeros<Unsigned>(m_MapCount * Cells))
  , m_Slopes(executor.Allocate(m_MapCount * Cells))
  , m_Results(executor.Allocate<Information>(m_MapCount))
  , m_Partials(executor.Allocate(12 * m_MapCount * Blocks()))
{
}

const Buffer &
MutualInformation::CountJointBins(const Buffer & maps)
{
  if (m_Executor.OnDevice())
  {
    m_Executor.Launch({ MutualInformationProgram, "CountJointBins" },
                      OverGroups(Blocks(), static_cast<int>(m_MapCount)), m_Samples.planes, m_Samples.count,
                      m_Moving.values, m_MovingMask, m_Moving.size, maps, m_Warped, m_Histograms);
    return m_Histograms;
  }
  const std::ptrdiff_t count = m_Samples.count;
  std::mutex           mutex;
  m_Executor.ParallelFor(m_MapCount * count, 2048,
                         [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                         {
                           for (std::ptrdiff_t map = begin / count; map * count < end; ++map)
                           {
                             std::array<Unsigned, Cells> own{};
                             const std::ptrdiff_t        stop = std::min(count, end - map * count);
                             for (std::ptrdiff_t first = std::max<std::ptrdiff_t>(0, begin - map * count); first < stop;
                                  first += BlockSize)
                             {
                               CountBlock(HostData(m_Samples.planes) + first, count,
                                          static_cast<int>(std::min<std::ptrdiff_t>(BlockSize, stop - first)),
                                          HostData<PointMap<float>>(maps)[map], m_Moving, HostData(m_MovingMask),
                                          HostData(m_Warped) + 4 * map * count + first, own.data());
                             }
                             Unsigned *            histogram = HostData<Unsigned>(m_Histograms) + map * Cells;
                             const std::lock_guard lock(mutex);
                             std::transform(own.begin(), own.end(), histogram, histogram, std::plus());
                           }
                         });
  return m_Histograms;
}

void
MutualInformation::Evaluate(const Buffer & maps)
{
  CountJointBins(maps);
  if (m_Executor.OnDevice())
  {
    m_Executor.Launch({ MutualInformationProgram, "EvaluateInformation" }, OverGroups(1, static_cast<int>(m_MapCount)),
                      m_Histograms, m_Slopes, m_Results);
    return;
  }
  m_Executor.ParallelFor(m_MapCount, 1,
                         [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                         {
                           for (std::ptrdiff_t map = begin; map < end; ++map)
                           {
                             HostData<Information>(m_Results)[map] = EvaluateHistogram(
                               HostData<Unsigned>(m_Histograms) + map * Cells, HostData(m_Slopes) + map * Cells);
                           }
                         });
}

std::vector<Information>
MutualInformation::Results() const
{
  return m_Executor.Download<Information>(m_Results, m_MapCount);
}

const Buffer &
MutualInformation::Gradient()
{
  if (m_Executor.OnDevice())
  {
    m_Executor.Launch({ MutualInformationProgram, "SumMapGradient" },
                      OverGroups(Blocks(), static_cast<int>(m_MapCount)), m_Samples.planes, m_Samples.count, m_Warped,
                      m_Slopes, m_Partials);
    return m_Partials;
  }
  const std::ptrdiff_t count = m_Samples.count;
  m_Executor.ParallelFor(m_MapCount * Blocks(), 4,
                         [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                         {
                           for (std::ptrdiff_t block = begin; block < end; ++block)
                           {
                             const std::ptrdiff_t map = block / Blocks();
                             const std::ptrdiff_t first = block % Blocks() * CLREG_SAMPLES_PER_BLOCK;
                             SumBlockGradient(
                               HostData(m_Samples.planes) + first, HostData(m_Warped) + 4 * map * count + first, count,
                               static_cast<int>(std::min<std::ptrdiff_t>(CLREG_SAMPLES_PER_BLOCK, count - first)),
                               HostData(m_Slopes) + map * Cells, HostData(m_Partials) + 12 * block);
                           }
                         });
  return m_Partials;
}
} // namespace clreg
