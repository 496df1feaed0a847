#include "MapGrid.h"
#include "Sampling.h"
#include "Volume.h"
#include "Warp.h"

// Reading and writing are compiled apart, so that ten pixel types need twenty functions and not a hundred.
namespace clreg
{
namespace
{
template <typename TPixel, typename Real>
CLREG_VECTORIZED void
ReadLinear(const void * image, const IndexBox box, const PointBlock<Real> & points, Real * values)
{
  const CellBlock<Real>     cells(box, points);
  const CornerBlock<TPixel> corners(static_cast<const TPixel *>(image), SizeOf(box), cells);
  const int                 count = points.count;
  CLREG_SIMD
  for (int n = 0; n < count; ++n)
  {
    values[n] =
      ExactTrilinear(corners.template At<Real>(n), cells.fractions.x[n], cells.fractions.y[n], cells.fractions.z[n]);
  }
}

template <typename TPixel, typename Real, typename TValue>
CLREG_VECTORIZED void
ReadNearest(const void * image, const IndexBox box, const PointBlock<Real> & points, TValue * values)
{
  const Extent size = SizeOf(box);
  const int    count = points.count;
  int          inSlice[BlockSize];
  int          slice[BlockSize];
  for (int n = 0; n < count; ++n)
  {
    inSlice[n] =
      NearestIndex(points.y[n], box.first.y, box.last.y) * size.x + NearestIndex(points.x[n], box.first.x, box.last.x);
    slice[n] = NearestIndex(points.z[n], box.first.z, box.last.z);
  }
  for (int n = 0; n < count; ++n)
  {
    values[n] = static_cast<TValue>(
      static_cast<const TPixel *>(image)[std::ptrdiff_t{ slice[n] } * size.x * size.y + inSlice[n]]);
  }
}

template <typename TPixel, typename Real, typename TValue>
CLREG_VECTORIZED void
Write(const IndexBox           box,
      const PointBlock<Real> & points,
      const TValue *           values,
      const ResampleSettings   settings,
      void *                   output)
{
  const auto outside = settings.outside.As<TPixel>();
  const bool rounds = settings.rounds;
  const int  count = points.count;
  CLREG_SIMD
  for (int n = 0; n < count; ++n)
  {
    TPixel pixel;
    if constexpr (std::is_floating_point_v<TPixel> || std::is_same_v<TPixel, TValue>)
    {
      pixel = static_cast<TPixel>(values[n]);
    }
    else
    {
      pixel = Saturate<TPixel>(rounds ? std::rint(values[n]) : values[n]);
    }
    static_cast<TPixel *>(output)[n] = IsInside(box, points.x[n], points.y[n], points.z[n]) != 0 ? pixel : outside;
  }
}

template <typename Real, typename TValue>
struct PixelPath
{
  void (*read)(const void *, IndexBox, const PointBlock<Real> &, TValue *);
  void (*write)(IndexBox, const PointBlock<Real> &, const TValue *, ResampleSettings, void *);

  void
  Run(const Executor &            executor,
      const PixelBuffer &         input,
      const CompiledChain<Real> & chain,
      const PixelBuffer &         output,
      const ResampleSettings &    settings) const
  {
    const IndexBox    box = BoxOf(input.region);
    const std::size_t pixelBytes = BytesOf(output.type);
    ForEachMappedBlock<Real>(executor, chain, ExtentOf(output.region.start), ExtentOf(output.region.size),
                             [&](const PointBlock<Real> & points, std::ptrdiff_t offset)
                             {
                               alignas(64) TValue values[BlockSize];
                               read(input.pixels.get(), box, points, values);
                               write(box, points, values, settings,
                                     HostData<char>(output.pixels) + offset * pixelBytes);
                             });
  }
};
} // namespace

template <typename Real>
void
WarpOnHost(const Executor &            executor,
           const PixelBuffer &         input,
           const CompiledChain<Real> & chain,
           const PixelBuffer &         output,
           const ResampleSettings &    settings)
{
  if (CopiesPixels(input.type, output.type, settings))
  {
    VisitPixelType(input.type,
                   [&](auto pixel)
                   {
                     using Pixel = decltype(pixel);
                     PixelPath<Real, Pixel>{ ReadNearest<Pixel, Real, Pixel>, Write<Pixel, Real, Pixel> }.Run(
                       executor, input, chain, output, settings);
                   });
    return;
  }
  const bool            isNearest = settings.interpolation == Interpolation::Nearest;
  PixelPath<Real, Real> path{};
  VisitPixelType(input.type,
                 [&](auto pixel) {
                   path.read = isNearest ? ReadNearest<decltype(pixel), Real, Real> : ReadLinear<decltype(pixel), Real>;
                 });
  VisitPixelType(output.type, [&](auto pixel) { path.write = Write<decltype(pixel), Real, Real>; });
  path.Run(executor, input, chain, output, settings);
}

template void
WarpOnHost(
  const Executor &, const PixelBuffer &, const CompiledChain<float> &, const PixelBuffer &, const ResampleSettings &);
template void
WarpOnHost(
  const Executor &, const PixelBuffer &, const CompiledChain<double> &, const PixelBuffer &, const ResampleSettings &);
} // namespace clreg
