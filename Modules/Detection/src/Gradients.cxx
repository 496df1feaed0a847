#include "Gradients.h"

#include "GICOV.h"
#include "Intensity/Histogram.h"
#include "Resample/Smooth.h"
#include "clregPixelValue.h"

#include <numeric>

namespace clreg
{
namespace
{
// A positive float's bits rise with it, so even bins of those are eighths of an octave.
constexpr int    LengthBins = 2039;
constexpr double BinWidth = 1 << 20;

Vector
SigmasOf(const Rings & rings)
{
  const auto sigma = [&](int axis)
  { return axis < rings.dimension && HasVarianceFloor(rings) ? rings.smallestRadius / 4 / rings.spacing[axis] : 0; };
  return { sigma(0), sigma(1), sigma(2) };
}

Buffer
Differentiate(const Executor & executor, const Volume & image, const Rings & rings, const Buffer & lengths)
{
  const Extent size = image.size;
  const auto   perStepAlong = [&](int axis)
  { return axis < rings.dimension ? static_cast<float>(1 / rings.spacing[axis]) : 0; };
  const Real4<float> perStep{ perStepAlong(0), perStepAlong(1), perStepAlong(2), 0 };
  const int          components = executor.OnDevice() && rings.dimension == 3 ? 4 : rings.dimension;
  Buffer             gradients = executor.Allocate(CountOf(size) * components);
  if (executor.OnDevice())
  {
    executor.Launch(GICOVKernel("Differentiate", rings), OverItems(size), image.values, size, perStep, gradients,
                    lengths);
    return gradients;
  }
  executor.ParallelForRows(
    size,
    [&](std::ptrdiff_t begin, std::ptrdiff_t end)
    {
      for (auto row = static_cast<int>(begin); row < end; ++row)
      {
        for (int x = 0, n = row * size.x; x < size.x; ++x, ++n)
        {
          const float *    voxel = HostData(image.values) + n;
          const std::array differences{ DerivativeAlong(voxel, 1, x, size.x, perStep.x),
                                        DerivativeAlong(voxel, size.x, row % size.y, size.y, perStep.y),
                                        DerivativeAlong(voxel, size.x * size.y, row / size.y, size.z, perStep.z) };
          for (int axis = 0; axis < components; ++axis)
          {
            HostData(gradients)[axis * CountOf(size) + n] = differences[axis];
          }
          if (lengths)
          {
            HostData(lengths)[n] = std::sqrt(differences[0] * differences[0] + differences[1] * differences[1] +
                                             differences[2] * differences[2]);
          }
        }
      }
    });
  return gradients;
}

} // namespace

Buffer
GradientsOf(const Executor & executor, const PixelBuffer & input, const Rings & rings, const Buffer & lengths)
{
  Volume image{ ComponentOf(executor, input, 0, PixelType::Float32, input.region).pixels,
                ExtentOf(input.region.size),
                {} };
  image = Smooth(executor, image, SigmasOf(rings));
  return Differentiate(executor, image, rings, lengths);
}

Index
GradientReach(const Rings & rings)
{
  const Vector sigmas = SigmasOf(rings);
  return { SmoothingRadius(sigmas[0]) + 1, SmoothingRadius(sigmas[1]) + 1, SmoothingRadius(sigmas[2]) + 1 };
}

LengthCensus::LengthCensus()
  : m_Counts(LengthBins)
{
}

void
LengthCensus::Add(const Executor & executor, const PixelBuffer & lengths)
{
  const auto counts = PixelCensus(executor, { { lengths.pixels, PixelType::Int32, lengths.region } })
                        .Count({ BinEdges::Even(BinWidth, (LengthBins + 1) * BinWidth, LengthBins) });
  std::transform(m_Counts.begin(), m_Counts.end(), counts.begin(), m_Counts.begin(), std::plus());
}

// The deviation is well above the background's gradients, where noise would otherwise look round, and a little of the
// strongest edges', for images with no noise. Flat voxels say nothing of either.
float
LengthCensus::VarianceFloor() const
{
  const double total = std::accumulate(m_Counts.begin(), m_Counts.end(), 0.0);
  const auto   quantile = [&](double share)
  {
    double left = share * total;
    int    bin = 0;
    for (; left > m_Counts[bin]; ++bin)
    {
      left -= m_Counts[bin];
    }
    return PixelValue::Of(static_cast<std::int32_t>((bin + 1 + left / m_Counts[bin]) * BinWidth)).As<float>();
  };
  const float deviation = total > 0 ? std::max(8 * quantile(0.25), 0.02F * quantile(0.999)) : 0;
  return deviation * deviation;
}
} // namespace clreg
