#include "Resample/Smooth.h"

#include "Resample/Convolve.h"

#include <numeric>

namespace clreg
{
namespace
{
std::vector<double>
GaussianTaps(double sigma)
{
  const int           radius = SmoothingRadius(sigma);
  std::vector<double> taps;
  for (int tap = -radius; tap <= radius; ++tap)
  {
    taps.push_back(std::exp(-0.5 * tap * tap / (sigma * sigma)));
  }
  const double total = std::accumulate(taps.begin(), taps.end(), 0.0);
  std::transform(taps.begin(), taps.end(), taps.begin(), [total](double weight) { return weight / total; });
  return taps;
}
} // namespace

Volume
Smooth(const Executor & executor, const Volume & input, const Vector & sigmas)
{
  PixelBuffer smoothed{ input.values, PixelType::Float32, { {}, IndexOf(input.size) } };
  for (int axis = 0; axis < 3; ++axis)
  {
    if (sigmas[axis] > 0 && smoothed.region.size[axis] > 1)
    {
      smoothed = Convolve(executor, smoothed, axis, GaussianTaps(sigmas[axis]), RepeatedEdges);
    }
  }
  return { smoothed.pixels, input.size, input.indexToWorld };
}
} // namespace clreg
