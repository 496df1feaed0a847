#include "Compute/Blocks.h"

#include "clregPixelValue.h"

namespace clreg
{
namespace
{
template <typename TPixel, typename Real>
CLREG_VECTORIZED void
Load(const TPixel * pixels, int count, Real * values)
{
  CLREG_SIMD
  for (int n = 0; n < count; ++n)
  {
    values[n] = static_cast<Real>(pixels[n]);
  }
}

template <typename TPixel, typename Real>
CLREG_VECTORIZED void
Store(const Real * values, int count, bool rounds, TPixel * pixels)
{
  if (rounds && std::is_integral_v<TPixel>)
  {
    CLREG_SIMD
    for (int n = 0; n < count; ++n)
    {
      pixels[n] = Saturate<TPixel>(std::rint(values[n]));
    }
    return;
  }
  CLREG_SIMD
  for (int n = 0; n < count; ++n)
  {
    pixels[n] = Saturate<TPixel>(values[n]);
  }
}
} // namespace

void
ForEachBlock(const Executor & executor, std::size_t count, const BlockBody & body)
{
  const auto total = static_cast<std::ptrdiff_t>(count);
  const auto visit = [&](std::ptrdiff_t block)
  {
    const std::ptrdiff_t first = block * BlockLength;
    body(first, static_cast<int>(std::min<std::ptrdiff_t>(BlockLength, total - first)));
  };
  executor.ParallelFor((total + BlockLength - 1) / BlockLength, 16, OneByOne(visit));
}

template <typename Real>
void
LoadBlock(const PixelBuffer & image, std::ptrdiff_t first, int count, Real * values)
{
  VisitPixelType(image.type, [&](auto pixel) { Load(HostData<decltype(pixel)>(image.pixels) + first, count, values); });
}

template <typename Real>
void
StoreBlock(const Real * values, int count, Rounding rounding, const PixelBuffer & image, std::ptrdiff_t first)
{
  VisitPixelType(
    image.type, [&](auto pixel)
    { Store(values, count, rounding == Rounding::ToNearest, HostData<decltype(pixel)>(image.pixels) + first); });
}

void
LoadMaskBlock(const PixelBuffer & mask, std::ptrdiff_t first, int count, int * includes)
{
  if (!mask.pixels)
  {
    std::fill_n(includes, count, 1);
    return;
  }
  VisitPixelType(mask.type,
                 [&](auto pixel)
                 {
                   const auto * values = HostData<decltype(pixel)>(mask.pixels) + first;
                   std::transform(values, values + count, includes,
                                  [pixel](auto value) { return std::min(value, pixel) < std::max(value, pixel); });
                 });
}

template void
LoadBlock(const PixelBuffer &, std::ptrdiff_t, int, float *);
template void
LoadBlock(const PixelBuffer &, std::ptrdiff_t, int, double *);
template void
StoreBlock(const float *, int, Rounding, const PixelBuffer &, std::ptrdiff_t);
template void
StoreBlock(const double *, int, Rounding, const PixelBuffer &, std::ptrdiff_t);
} // namespace clreg
