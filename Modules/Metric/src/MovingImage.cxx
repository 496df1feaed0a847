#include "MovingImage.h"

#include "Metric/GridMetric.h"
#include "PairMetricProgram.h"
#include "Resample/Recursion.h"
#include "Transform/PointBlock.h"

namespace clreg
{
namespace
{
// Stock ITK's gradient filter, but for its scale.
Buffer
WithSmoothedDerivatives(const Executor & executor, const PixelBuffer & image, int dimension, const Vector & sigmas)
{
  const PixelBuffer withGradients{ executor.Zeros<Quad>(image.region.Count()), image.type, image.region, 4 };
  CopyComponent(executor, image, 0, withGradients, 3);
  PixelBuffer smoothed = image; // Along the axes before `along`.
  for (int along = 0; along < dimension; ++along)
  {
    PixelBuffer derivatives = RecursiveGaussian(executor, smoothed, along, sigmas[along], Response::Derivative);
    for (int axis = along + 1; axis < dimension; ++axis)
    {
      derivatives = RecursiveGaussian(executor, derivatives, axis, sigmas[axis]);
    }
    CopyComponent(executor, derivatives, 0, withGradients, along);
    smoothed = along + 1 < dimension ? RecursiveGaussian(executor, smoothed, along, sigmas[along]) : PixelBuffer();
  }
  return withGradients.pixels;
}

Buffer
Rasterized(const Executor & executor, const MovingMask & mask)
{
  std::vector<float> flags(mask.grid.region.Count());
  executor.ParallelFor(static_cast<std::ptrdiff_t>(flags.size()), 4096,
                       OneByOne([&](std::ptrdiff_t n) { flags[n] = mask.counts(n) ? 1 : 0; }));
  return executor.Upload(flags);
}

CLREG_VECTORIZED void
SeeBlock(const float *             image,
         const Quad *              withGradients,
         const float *             mask,
         const MovingLayout        layout,
         int                       needsGradient,
         const PointBlock<float> & points,
         Quad *                    seen)
{
  for (int n = 0; n < points.count; ++n)
  {
    seen[n] = SeenAt(image, withGradients, mask, &layout, needsGradient, points.At(n));
  }
}
} // namespace

PointMap<float>
HalfStepsOn(const AffineMap & indexToWorld)
{
  const Vector spacing = indexToWorld.Scales();
  return ToPointMap<float>(
    (indexToWorld.Inverse() * AffineMap::Scaling({ spacing[0] / 2, spacing[1] / 2, spacing[2] / 2 })).Transposed());
}

MovingImage::MovingImage(const Executor & executor, const MetricSetup & setup, const Volume & image)
{
  const Vector spacing = image.indexToWorld.Scales();
  m_Values = image.values;
  m_Layout.size = image.size;
  if (setup.movingMask)
  {
    m_Mask = Rasterized(executor, *setup.movingMask);
    m_Layout.maskSize = ExtentOf(setup.movingMask->grid.region.size);
    m_Layout.toMask = ToPointMap<float>(setup.movingMask->grid.BufferToWorld().Inverse() * image.indexToWorld);
  }
  const AffineMap perSpacing = AffineMap::Scaling(spacing).Inverse();
  if (const double sigma = setup.gradientSigma; sigma > 0)
  {
    const Vector sigmas = perSpacing({ sigma, sigma, sigma });
    m_WithGradients = WithSmoothedDerivatives(executor, { m_Values, PixelType::Float32, { {}, IndexOf(image.size) } },
                                              setup.dimension, sigmas);
    m_GradientToWorld = image.indexToWorld.WithoutOffset() * perSpacing * AffineMap::Scaling(sigmas);
    return;
  }
  m_Layout.halfSteps = HalfStepsOn(image.indexToWorld);
  m_GradientToWorld = perSpacing;
}

Buffer
MovingImage::See(const Executor &             executor,
                 const SampleList &           list,
                 const CompiledChain<float> & chain,
                 bool                         needsGradient) const
{
  Buffer    seen = executor.Allocate<Quad>(list.count);
  const int gradients = needsGradient ? 1 : 0;
  if (executor.OnDevice())
  {
    executor.Launch({ PairMetricProgram, "SeeMoving" }, OverItems(list.count), list.samples, list.count,
                    list.movedCount, chain.UploadLinks(executor), chain.LinkCount(), chain.controlPoints, chain.last,
                    m_Values, m_WithGradients, m_Mask, m_Layout, gradients, seen);
    return seen;
  }
  const auto seeRange = [&](const CompiledChain<float> & through, std::ptrdiff_t first, std::ptrdiff_t count)
  {
    executor.ParallelFor(count, 512,
                         [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                         {
                           PointBlock<float> points;
                           for (std::ptrdiff_t at = first + begin; at < first + end; at += BlockSize)
                           {
                             const Quad * samples = HostData<Quad>(list.samples) + at;
                             points.count = static_cast<int>(std::min<std::ptrdiff_t>(BlockSize, first + end - at));
                             for (int n = 0; n < points.count; ++n)
                             {
                               points.Set(n, { samples[n].x, samples[n].y, samples[n].z });
                             }
                             ThroughChain(through, points);
                             SeeBlock(HostData(m_Values), HostData<Quad>(m_WithGradients), HostData(m_Mask), m_Layout,
                                      gradients, points, HostData<Quad>(seen) + at);
                           }
                         });
  };
  seeRange(chain, 0, list.movedCount);
  seeRange({ {}, {}, chain.last }, list.movedCount, list.count - list.movedCount);
  return seen;
}
} // namespace clreg
