#include "Metric/SampledMoments.h"

#include "MutualInformationProgram.h"
#include "Resample/Sampling.h"

namespace clreg
{
namespace
{
CLREG_VECTORIZED void
WarpBlock(const float *         samples,
          std::ptrdiff_t        plane,
          int                   count,
          const PointMap<float> map,
          const Volume &        moving,
          const float *         mask,
          float *               selected,
          float *               warped)
{
  const PointBlock<float> points = MappedSamples(samples, plane, count, map);
  const GradientSampler   image(HostData(moving.values), moving.size, points);
  for (int n = 0; n < count; ++n)
  {
    const ValueAndGradient<float> sample = image.At(n);
    selected[n] = IsCovered(mask, moving.size, points.x[n], points.y[n], points.z[n]) != 0 ? samples[n + 3 * plane]
                                                                                           : CLREG_LEFT_OUT;
    warped[n] = sample.value;
    warped[n + plane] = sample.dx;
    warped[n + 2 * plane] = sample.dy;
    warped[n + 3 * plane] = sample.dz;
  }
}
} // namespace

SampledMoments::SampledMoments(
  const Executor & executor, Samples samples, Volume moving, Buffer movingMask, MomentRule rule)
  : SampledMetric(executor, std::move(samples), std::move(moving), std::move(movingMask), 1)
  , m_Selected(executor.Allocate(m_Samples.count))
  , m_Moments(executor, m_Selected, m_Samples.count, rule)
{
}

void
SampledMoments::Evaluate(const Buffer & map)
{
  if (m_Executor.OnDevice())
  {
    m_Executor.Launch({ MutualInformationProgram, "WarpSamples" }, OverItems(m_Samples.count), m_Samples.planes,
                      m_Samples.count, m_Moving.values, m_MovingMask, m_Moving.size, map, m_Selected, m_Warped);
  }
  else
  {
    const auto warpRange = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
    {
      for (std::ptrdiff_t first = begin; first < end; first += BlockSize)
      {
        WarpBlock(HostData(m_Samples.planes) + first, m_Samples.count,
                  static_cast<int>(std::min<std::ptrdiff_t>(BlockSize, end - first)), *HostData<PointMap<float>>(map),
                  m_Moving, HostData(m_MovingMask), HostData(m_Selected) + first, HostData(m_Warped) + first);
      }
    };
    m_Executor.ParallelFor(m_Samples.count, 2048, warpRange);
  }
  m_Moments.Differentiate(m_Warped);
}
} // namespace clreg
