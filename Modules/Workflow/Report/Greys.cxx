#include "Report/Greys.h"

#include "Compute/Volume.h"
#include "Resample/Warp.h"

#include <algorithm>

namespace clreg
{
Index
NearestAxes(const AffineMap & indexToWorld)
{
  const AffineMap orientation = indexToWorld.Orientation();
  Index           order{ 0, 1, 2 };
  Index           best = order;
  const auto      nearness = [&](const Index & axes)
  {
    return std::abs(orientation.rows[0][axes[0]]) + std::abs(orientation.rows[1][axes[1]]) +
           std::abs(orientation.rows[2][axes[2]]);
  };
  while (std::next_permutation(order.begin(), order.end()))
  {
    best = nearness(order) > nearness(best) ? order : best;
  }
  return best;
}

Image
Sampled(const Executor & executor, const Image & image, const Chain & chain, const Image & grid)
{
  Image slice = grid.Blank(PixelType::Float32);
  ResampleOn(executor, image.View(), chain, slice.view,
             { Interpolation::Linear, true, PixelValue::Nearest(NAN, PixelType::Float32) });
  return slice;
}

void
ToGreys(const Executor & executor, const std::vector<Image *> & slices)
{
  std::vector<float> values;
  for (const Image * slice : slices)
  {
    const std::size_t step = slice->view.region.Count() * (slices.size() / 32 + 1) / 20'000 | 1U;
    for (std::size_t n = 0; n < slice->view.region.Count(); n += step)
    {
      values.insert(values.end(), std::isfinite(HostData(slice->pixels)[n]) ? 1 : 0, HostData(slice->pixels)[n]);
    }
  }
  const float lowest = values.empty() ? 0 : *std::min_element(values.begin(), values.end());
  values.erase(std::remove(values.begin(), values.end(), lowest), values.end());
  const auto ranked = [&](double share)
  {
    const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
    std::nth_element(values.begin(), place, values.end());
    return values.empty() ? lowest : *place;
  };
  const float high = ranked(0.995);
  const float dark = ranked(0.02);
  const float low = dark < high ? dark : lowest;
  for (Image * slice : slices)
  {
    const Image   greys = slice->Blank(PixelType::UInt8);
    const float * floats = HostData(slice->pixels);
    auto *        bytes = HostData<std::uint8_t>(greys.pixels);
    executor.ParallelFor(
      static_cast<std::ptrdiff_t>(slice->view.region.Count()), 16384,
      OneByOne([=](std::ptrdiff_t n)
               { bytes[n] = static_cast<std::uint8_t>(255 * Clamp((floats[n] - low) / (high - low), 0.0F, 1.0F)); }));
    *slice = greys;
  }
}
} // namespace clreg
