#include "IO/ImageFile.h"

#include <algorithm>
#include <cmath>

namespace clreg
{
// Neighbours share structure and not noise, so their covariance is the structure's variance.
std::vector<double>
EvenWeightsOf(const Image & image)
{
  const std::size_t   channels = image.view.components;
  const std::size_t   voxels = image.ValueCount() / channels;
  std::vector<double> weights(channels);
  const auto          weigh = [&](auto pixel)
  {
    for (std::size_t channel = 0; channel < channels; ++channel)
    {
      const auto *          values = static_cast<const decltype(pixel) *>(image.view.pixels) + channel;
      std::array<double, 4> sums{};
      for (std::size_t n = 1; n < voxels; n += voxels / 200'000 | 1U)
      {
        if (const double a = values[(n - 1) * channels], b = values[n * channels]; std::isfinite(a + b))
        {
          sums = { sums[0] + 2, sums[1] + a + b, sums[2] + a * a + b * b, sums[3] + 2 * a * b };
        }
      }
      const double squareOfMean = sums[1] * sums[1] / sums[0];
      const double variance = (sums[2] - squareOfMean) / sums[0];
      weights[channel] = variance > 0 ? std::sqrt(std::max((sums[3] - squareOfMean) / sums[0], 0.0)) / variance : 0;
    }
  };
  VisitPixelType(image.view.type, weigh);
  const double most = *std::max_element(weights.begin(), weights.end());
  std::transform(weights.begin(), weights.end(), weights.begin(),
                 [&](double weight) { return (most > 0 ? weight / most : 1) / static_cast<double>(channels); });
  return weights;
}

Image
Blended(const Image & image, const std::vector<double> & weights)
{
  Image      blend = image.Blank(PixelType::Float32);
  const auto add = [&](auto pixel)
  {
    const auto * values = static_cast<const decltype(pixel) *>(image.view.pixels);
    for (std::size_t n = 0, count = blend.ValueCount(); n < count; ++n)
    {
      double sum = 0;
      for (const double weight : weights)
      {
        sum += weight != 0 ? weight * static_cast<double>(*values) : 0;
        ++values;
      }
      HostData(blend.pixels)[n] = static_cast<float>(sum);
    }
  };
  VisitPixelType(image.view.type, add);
  return blend;
}
} // namespace clreg
