#include "Report/Greys.h"

#include "Compute/Volume.h"
#include "Resample/Warp.h"

#include <algorithm>

namespace clreg
{
namespace
{
// Of a sample of the slices' finite values, without the lowest one.
class Quantiles
{
public:
  explicit Quantiles(const std::vector<Image *> & slices)
  {
    for (const Image * slice : slices)
    {
      const std::size_t step = slice->view.region.Count() * (slices.size() / 4 + 1) / 20'000 | 1U;
      for (std::size_t n = 0; n < slice->view.region.Count(); n += step)
      {
        m_Values.insert(m_Values.end(), std::isfinite(HostData(slice->pixels)[n]) ? 1 : 0, HostData(slice->pixels)[n]);
      }
    }
    std::sort(m_Values.begin(), m_Values.end());
    lowest = m_Values.empty() ? 0 : m_Values.front();
    m_Values.erase(m_Values.begin(), std::upper_bound(m_Values.begin(), m_Values.end(), lowest));
  }

  float
  At(double share) const
  {
    return m_Values.empty() ? lowest : m_Values[static_cast<std::size_t>(share * static_cast<double>(m_Values.size()))];
  }

  float lowest = 0;

private:
  std::vector<float> m_Values;
};

template <typename TByteOf>
void
ToBytes(const Executor & executor, const std::vector<Image *> & slices, const TByteOf & byteOf)
{
  for (Image * slice : slices)
  {
    const Image   greys = slice->Blank(PixelType::UInt8);
    const float * floats = HostData(slice->pixels);
    auto *        bytes = HostData<std::uint8_t>(greys.pixels);
    executor.ParallelFor(static_cast<std::ptrdiff_t>(slice->view.region.Count()), 16384,
                         OneByOne([=](std::ptrdiff_t n) { bytes[n] = byteOf(floats[n]); }));
    *slice = greys;
  }
}
} // namespace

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
  const Quantiles values(slices);
  const float     high = values.At(0.995);
  const float     low = values.At(0.02) < high ? values.At(0.02) : values.lowest;
  ToBytes(executor, slices,
          [=](float value)
          { return static_cast<std::uint8_t>(255 * Clamp((value - low) / (high - low), 0.0F, 1.0F)); });
}

std::vector<float>
ToLevels(const Executor & executor, const std::vector<Image *> & slices)
{
  constexpr int   lastBin = 16383;
  const Quantiles values(slices);
  const float     high = values.At(0.9995);
  const float     dark = values.At(0.001);
  const float low = dark - (dark < high ? std::min(dark - values.lowest, (high - dark) / 64) : dark - values.lowest);
  std::vector<float> levels{ low, high };
  for (int n = 0; n < 127; ++n)
  {
    levels.push_back(low + (high - low) * static_cast<float>(n + 1) / 128);
    levels.push_back(values.At((n + 0.5) / 127));
  }
  std::sort(levels.begin(), levels.end());

  // A table of the nearest level spares a search for each voxel.
  std::vector<std::uint8_t> nearest(lastBin + 1);
  for (int bin = 0, level = 0; bin <= lastBin; ++bin)
  {
    while (level < 255 &&
           levels[level] / 2 + levels[level + 1] / 2 < low + (high - low) * static_cast<float>(bin) / lastBin)
    {
      ++level;
    }
    nearest[bin] = static_cast<std::uint8_t>(level);
  }
  ToBytes(executor, slices,
          [low, high, table = nearest.data()](float value)
          { return table[static_cast<int>(lastBin * Clamp((value - low) / (high - low), 0.0F, 1.0F))]; });
  return levels;
}

Image
Overlaid(const Image & fixed, const Image & moving)
{
  Image colours = fixed.Blank(PixelType::UInt8, PixelKind::Colour, 3);
  for (std::size_t n = 0; n < colours.ValueCount(); ++n)
  {
    HostData<std::uint8_t>(colours.pixels)[n] = HostData<std::uint8_t>((n % 3 == 1 ? moving : fixed).pixels)[n / 3];
  }
  return colours;
}
} // namespace clreg
