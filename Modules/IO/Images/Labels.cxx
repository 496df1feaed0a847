#include "IO/ImageFile.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

// Labels form patches, and their order means nothing. Intensities form none or, where an image is very smooth, bands
// that border on the next values.
namespace clreg
{
namespace
{
constexpr std::int64_t SampledVoxels = 4096;
constexpr std::size_t  FewValues = 8;         // An image with no more is labels, whatever its shapes.
constexpr std::size_t  FewestBands = 32;      // Layers of tissue can be bands too, but not so many.
constexpr double       LeastPatchShare = 0.3; // Of a value's neighbours that have it too.
constexpr double       LeastBandShare = 0.6;  // Of its other neighbours that are within two steps of it.

using Surroundings = std::map<double, std::vector<double>>;

// A colour counts as one number.
template <typename TPixel>
double
LabelAt(const Image & image, std::int64_t voxel)
{
  const TPixel * values = HostData<TPixel>(image.pixels) + voxel * image.view.components;
  return std::accumulate(values, values + std::min(image.view.components, 3), 0.0,
                         [](double key, TPixel value) { return 65536 * key + static_cast<double>(value); });
}

// The neighbours of each value among every `stride`-th voxel, but for the `skipped` value.
template <typename TPixel>
Surroundings
SurroundingsIn(const Image & image, std::int64_t stride, double skipped)
{
  const Index & size = image.view.region.size;
  const Index   steps{ 1, size[0], size[0] * size[1] };
  Surroundings  found;
  while (std::gcd(stride, steps[2]) > 1) // Or else it would visit only some columns.
  {
    ++stride;
  }
  for (std::int64_t n = 0; n < steps[2] * size[2] * image.volumes; n += stride)
  {
    if (const double value = LabelAt<TPixel>(image, n); value != skipped && !std::isnan(value))
    {
      std::vector<double> & neighbours = found[value];
      for (int side = 0; side < 6; ++side)
      {
        const std::int64_t to = n / steps[side / 2] % size[side / 2] + 2 * (side % 2) - 1;
        if (to >= 0 && to < size[side / 2])
        {
          neighbours.push_back(LabelAt<TPixel>(image, n + (2 * (side % 2) - 1) * steps[side / 2]));
        }
      }
    }
  }
  return found;
}

// Most values decide, and not most voxels, since any scan may have a flat background or saturate.
bool
MostValuesArePatches(const Surroundings & values, double background)
{
  double step = HUGE_VAL;
  for (auto value = values.begin(); std::next(value) != values.end(); ++value)
  {
    step = std::min(step, std::next(value)->first - value->first);
  }
  const auto isPatch = [&](const Surroundings::value_type & entry)
  {
    const auto countWithin = [&](double centre, double reach)
    {
      return static_cast<double>(std::count_if(entry.second.begin(), entry.second.end(),
                                               [&](double other) { return std::abs(other - centre) <= reach; }));
    };
    const double same = countWithin(entry.first, 0);
    const double others = static_cast<double>(entry.second.size()) - same;
    const bool   isBand =
      values.size() > FewestBands && countWithin(entry.first, 2 * step) - same > LeastBandShare * others;
    return same >= LeastPatchShare * (same + others - countWithin(background, 0)) && !isBand;
  };
  return 2 * static_cast<std::size_t>(std::count_if(values.begin(), values.end(), isPatch)) > values.size();
}

template <typename TPixel>
bool
LooksLikeLabels(const Image & image)
{
  const auto   voxels = static_cast<std::int64_t>(image.view.region.Count()) * image.volumes;
  std::int64_t stride = voxels / SampledVoxels + 1;
  Surroundings values = SurroundingsIn<TPixel>(image, stride, NAN);
  const auto   isRarer = [](const auto & a, const auto & b) { return a.second.size() < b.second.size(); };
  const double background = values.empty() ? NAN : std::max_element(values.begin(), values.end(), isRarer)->first;
  values.erase(values.find(background), values.upper_bound(background));
  const auto neighbourCount = [&]
  {
    return std::accumulate(values.begin(), values.end(), std::int64_t{},
                           [](std::int64_t sum, const auto & one) { return sum + one.second.size(); });
  };
  while (stride > 1 && neighbourCount() < SampledVoxels) // Little but background, so look closer.
  {
    values = SurroundingsIn<TPixel>(image, stride = std::max<std::int64_t>(stride / 8, 1), background);
  }
  // NIfTI's scaling leaves whole numbers a little off.
  const auto isWhole = [](const auto & one) { return std::abs(one.first - std::round(one.first)) < 0.01; };
  const bool areFew = values.size() < FewValues && static_cast<std::size_t>(voxels) >= 16 * (values.size() + 1);
  return std::all_of(values.begin(), values.end(), isWhole) &&
         (values.empty() || areFew || MostValuesArePatches(values, background));
}
} // namespace

bool
HoldsLabels(const Image & image)
{
  return image.meaning.intent == Meaning::Labels ||
         (image.meaning.intent == Meaning::None && !image.meaning.isMeasured && image.kind <= PixelKind::Colour &&
          VisitPixelType(image.view.type, [&](auto pixel) { return LooksLikeLabels<decltype(pixel)>(image); }));
}
} // namespace clreg
