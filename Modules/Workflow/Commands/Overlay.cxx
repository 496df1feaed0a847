#include "Commands/Overlay.h"

#include "Compute/Blocks.h"
#include "clregPixelValue.h"

namespace clreg
{
namespace
{
using Colour = std::array<std::uint8_t, 3>;

float
Quantile(std::vector<float> values, double share)
{
  values.erase(std::remove_if(values.begin(), values.end(), [](float value) { return !std::isfinite(value); }),
               values.end());
  if (values.empty())
  {
    return 0;
  }
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}
} // namespace

std::vector<float>
Projected(const Image & image)
{
  const Index &      size = image.view.region.size;
  std::vector<float> highest(size[0] * size[1], -HUGE_VALF);
  std::vector<float> slice(highest.size());
  for (std::int64_t z = 0; z < size[2]; ++z)
  {
    LoadBlock({ image.pixels, image.view.type, {} }, z * size[0] * size[1], static_cast<int>(slice.size()),
              slice.data());
    std::transform(highest.begin(), highest.end(), slice.begin(), highest.begin(),
                   [](float a, float b) { return AtLeast(b, a); });
  }
  return highest;
}

Image
CanvasFor(const Image & image)
{
  Image plane;
  plane.dimension = 2;
  plane.isPlaced = false;
  plane.view.region.size = { image.view.region.size[0], image.view.region.size[1], 1 };
  return plane.Blank(PixelType::UInt8, PixelKind::Colour, 3);
}

void
DrawCells(const Image & image, const std::vector<Cell> & cells, const Image & canvas)
{
  const std::vector<float> values = Projected(image);
  const float              low = Quantile(values, 0.002);
  const float              high = Quantile(values, 0.998);
  auto *                   pixels = HostData<Colour>(canvas.pixels);
  std::transform(values.begin(), values.end(), pixels,
                 [=](float value)
                 {
                   const auto grey = Saturate<std::uint8_t>(255 * (value - low) / (high - low) + 0.5F);
                   return Colour{ grey, grey, grey };
                 });
  const Index &   size = canvas.view.region.size;
  const AffineMap toIndex = image.view.indexToWorld.Inverse();
  const Vector    spacing = image.view.indexToWorld.Scales();
  for (const Cell & cell : cells)
  {
    const Vector centre = toIndex(cell.centre);
    const double step = 0.5 * std::min(spacing[0], spacing[1]) / cell.radius; // Half a pixel, in radians.
    for (int n = 0; n * step < 6.3; ++n)
    {
      const std::int64_t x = std::llround(centre[0] + cell.radius / spacing[0] * std::cos(n * step));
      const std::int64_t y = std::llround(centre[1] + cell.radius / spacing[1] * std::sin(n * step));
      if (x >= 0 && x < size[0] && y >= 0 && y < size[1])
      {
        pixels[y * size[0] + x] = { 255, 64, 0 };
      }
    }
  }
}
} // namespace clreg
