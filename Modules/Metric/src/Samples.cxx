#include "Metric/Samples.h"

#include "MutualInformationProgram.h"
#include "Resample/Sampling.h"

#include <algorithm>
#include <numeric>

namespace clreg
{
namespace
{
CLREG_VECTORIZED void
DrawBlock(const float *       fixed,
          const float *       mask,
          Extent              size,
          const Lattice &     lattice,
          int                 first,
          PointBlock<float> & points,
          float *             values)
{
  for (int n = 0; n < points.count; ++n)
  {
    points.Set(n, { SamplePosition(&lattice, first + n, 0), SamplePosition(&lattice, first + n, 1),
                    SamplePosition(&lattice, first + n, 2) });
  }
  const GradientSampler image(fixed, size, points);
  for (int n = 0; n < points.count; ++n)
  {
    values[n] = IsCovered(mask, size, points.x[n], points.y[n], points.z[n]) != 0 ? AtLeast(image.At(n).value, 0.0F)
                                                                                  : CLREG_LEFT_OUT;
  }
}

CLREG_VECTORIZED void
SumBlockGradient(const float *  samples,
                 const float *  warped,
                 std::ptrdiff_t plane,
                 int            count,
                 const float *  derivatives,
                 float *        partial)
{
  float sums[12][BlockSize] = {};
  for (int first = 0; first < count; first += BlockSize)
  {
    const int lanes = std::min(BlockSize, count - first);
    float     weights[BlockSize];
    for (int n = 0; n < lanes; ++n)
    {
      weights[n] = SampleDerivative(derivatives, warped[first + n]);
    }
    for (std::ptrdiff_t axis = 0; axis < 3; ++axis)
    {
      for (int n = 0; n < lanes; ++n)
      {
        const float derivative = weights[n] * warped[first + n + (axis + 1) * plane];
        sums[4 * axis][n] += derivative * samples[first + n];
        sums[4 * axis + 1][n] += derivative * samples[first + n + plane];
        sums[4 * axis + 2][n] += derivative * samples[first + n + 2 * plane];
        sums[4 * axis + 3][n] += derivative;
      }
    }
  }
  for (int entry = 0; entry < 12; ++entry)
  {
    partial[entry] = std::accumulate(sums[entry], sums[entry] + BlockSize, 0.0F);
  }
}
} // namespace

Lattice
LatticeOver(const Vector & first, const Vector & last, int count)
{
  const Vector       lengths{ last[0] - first[0], last[1] - first[1], last[2] - first[2] };
  std::array<int, 3> axes{ 0, 1, 2 };
  std::stable_sort(axes.begin(), axes.end(), [&](int a, int b) { return lengths[a] < lengths[b]; });

  // Shortest axis first, so that the longer ones make up for its rounding.
  Lattice lattice{};
  Index   cells{ 1, 1, 1 };
  for (int n = 0; n < 3; ++n)
  {
    const int axis = axes[n];
    if (lengths[axis] > 0)
    {
      const double room = std::accumulate(axes.begin() + n, axes.end(), 1.0,
                                          [&](double product, int other) { return product * lengths[other]; });
      const double left = count / static_cast<double>(Region{ {}, cells }.Count());
      cells[axis] = std::max<std::int64_t>(1, std::llround(lengths[axis] * std::pow(left / room, 1.0 / (3 - n))));
    }
    lattice.first[axis] = static_cast<float>(first[axis]);
    lattice.step[axis] = static_cast<float>(lengths[axis] / static_cast<double>(cells[axis]));
  }
  lattice.cells = ExtentOf(cells);
  return lattice;
}

Samples
DrawSamples(const Executor &             executor,
            const Volume &               fixed,
            const Buffer &               mask,
            const Lattice &              lattice,
            const CompiledChain<float> & chain)
{
  const std::ptrdiff_t count = CountOf(lattice.cells);
  Samples              samples{ executor.Allocate(4 * count), static_cast<int>(count), lattice };
  if (executor.OnDevice())
  {
    executor.Launch({ MutualInformationProgram, "DrawSamples" }, OverItems(samples.count), fixed.values, mask,
                    fixed.size, lattice, chain.UploadLinks(executor), chain.LinkCount(), chain.controlPoints,
                    chain.last, samples.planes);
    return samples;
  }
  const auto drawRange = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    PointBlock<float> points;
    for (std::ptrdiff_t first = begin; first < end; first += BlockSize)
    {
      float * block = HostData(samples.planes) + first;
      points.count = static_cast<int>(std::min<std::ptrdiff_t>(BlockSize, end - first));
      DrawBlock(HostData(fixed.values), HostData(mask), fixed.size, lattice, static_cast<int>(first), points,
                block + 3 * count);
      ThroughChain(chain, points);
      std::copy_n(points.x, points.count, block);
      std::copy_n(points.y, points.count, block + count);
      std::copy_n(points.z, points.count, block + 2 * count);
    }
  };
  executor.ParallelFor(count, 1024, drawRange);
  return samples;
}

SampledMetric::SampledMetric(const Executor & executor, Samples samples, Volume moving, Buffer movingMask, int mapCount)
  : m_Executor(executor)
  , m_Samples(std::move(samples))
  , m_Moving(std::move(moving))
  , m_MovingMask(std::move(movingMask))
  , m_MapCount(mapCount)
  , m_Warped(executor.Allocate(4 * m_MapCount * m_Samples.count))
  , m_Partials(executor.Allocate(12 * m_MapCount * Blocks()))
{
}

const Buffer &
SampledMetric::SumGradient(const JointHistograms * histograms) const
{
  if (m_Executor.OnDevice())
  {
    m_Executor.Launch({ MutualInformationProgram, "SumMapGradient" },
                      OverGroups(Blocks(), static_cast<int>(m_MapCount)), m_Samples.planes, m_Samples.count, m_Warped,
                      histograms != nullptr ? histograms->counts : Buffer(),
                      histograms != nullptr ? histograms->bins : 0, m_Partials);
    return m_Partials;
  }
  if (histograms != nullptr)
  {
    histograms->Evaluate(m_Executor);
  }
  const std::ptrdiff_t count = m_Samples.count;
  const auto           sumBlocks = OneByOne(
    [&](std::ptrdiff_t block)
    {
      const std::ptrdiff_t map = block / Blocks();
      const std::ptrdiff_t first = block % Blocks() * CLREG_SAMPLES_PER_BLOCK;
      SumBlockGradient(HostData(m_Samples.planes) + first, HostData(m_Warped) + 4 * map * count + first, count,
                                 static_cast<int>(std::min<std::ptrdiff_t>(CLREG_SAMPLES_PER_BLOCK, count - first)),
                       histograms != nullptr ? HostData(histograms->derivatives) + map * JointHistograms::Cells
                                                       : nullptr,
                                 HostData(m_Partials) + 12 * block);
    });
  m_Executor.ParallelFor(m_MapCount * Blocks(), 4, sumBlocks);
  return m_Partials;
}
} // namespace clreg
