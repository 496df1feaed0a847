#include "Metric/MutualInformation.h"

#include "MutualInformationProgram.h"
#include "Resample/Sampling.h"

#include <algorithm>
#include <mutex>

// The buffers' layouts are described in MutualInformation.cl.
namespace clreg
{
namespace
{
CLREG_VECTORIZED void
CountBlock(const float *         samples,
           std::ptrdiff_t        plane,
           int                   count,
           const PointMap<float> map,
           const Volume &        moving,
           const float *         mask,
           int                   bins,
           float *               warped,
           Unsigned *            histogram)
{
  const PointBlock<float> points = MappedSamples(samples, plane, count, map);
  const GradientSampler   image(HostData(moving.values), moving.size, points);
  const IndexBox          box = WholeBox(moving.size);
  int                     cells[BlockSize];
  int                     upperWeights[BlockSize];
  CLREG_SIMD
  for (int n = 0; n < count; ++n)
  {
    const float                   fixed = samples[n + 3 * plane];
    const ValueAndGradient<float> sample = image.At(n);
    const JointBin                bin = JointBinOf(fixed, sample.value, bins);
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
} // namespace

MutualInformation::MutualInformation(
  const Executor & executor, Samples samples, Volume moving, Buffer movingMask, int mapCount, int bins)
  : SampledMetric(executor, std::move(samples), std::move(moving), std::move(movingMask), mapCount)
  , m_Histograms(executor, mapCount, bins)
{
}

const Buffer &
MutualInformation::CountJointBins(const Buffer & maps)
{
  m_Histograms.Restart(m_Executor);
  if (m_Executor.OnDevice())
  {
    m_Executor.Launch({ MutualInformationProgram, "CountJointBins" },
                      OverGroups(Blocks(), static_cast<int>(m_MapCount)), m_Samples.planes, m_Samples.count,
                      m_Moving.values, m_MovingMask, m_Moving.size, maps, m_Histograms.bins, m_Warped,
                      m_Histograms.counts, m_Histograms.next);
    return m_Histograms.counts;
  }
  const std::ptrdiff_t count = m_Samples.count;
  std::mutex           mutex;
  const auto           countRange = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    for (std::ptrdiff_t map = begin / count; map * count < end; ++map)
    {
      std::array<Unsigned, JointHistograms::Cells> own{};
      const std::ptrdiff_t                         stop = std::min(count, end - map * count);
      for (std::ptrdiff_t first = std::max<std::ptrdiff_t>(0, begin - map * count); first < stop; first += BlockSize)
      {
        CountBlock(HostData(m_Samples.planes) + first, count,
                   static_cast<int>(std::min<std::ptrdiff_t>(BlockSize, stop - first)),
                   HostData<PointMap<float>>(maps)[map], m_Moving, HostData(m_MovingMask), m_Histograms.bins,
                   HostData(m_Warped) + 4 * map * count + first, own.data());
      }
      Unsigned *             histogram = HostData<Unsigned>(m_Histograms.counts) + map * JointHistograms::Cells;
      const std::scoped_lock lock(mutex);
      std::transform(own.begin(), own.end(), histogram, histogram, std::plus());
    }
  };
  m_Executor.ParallelFor(m_MapCount * count, 2048, countRange);
  return m_Histograms.counts;
}

void
MutualInformation::Evaluate(const Buffer & maps)
{
  CountJointBins(maps);
}

const Buffer &
MutualInformation::Gradient() const
{
  return SumGradient(&m_Histograms);
}

std::vector<SampledFit>
MutualInformation::Fits() const
{
  std::vector<SampledFit> fits;
  for (const Information & information : Results())
  {
    fits.push_back({ information.mutual, information.samples });
  }
  return fits;
}

std::vector<Information>
MutualInformation::Results() const
{
  m_Histograms.Evaluate(m_Executor);
  return m_Executor.Download<Information>(m_Histograms.results, m_MapCount);
}
} // namespace clreg
