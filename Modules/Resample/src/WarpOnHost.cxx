#include "Compute/Volume.h"
#include "Resample/Sampling.h"
#include "Resample/Warp.h"
#include "Transform/MapGrid.h"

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

template <typename TPixel, typename Real>
[[gnu::noinline]] void
ElectLabels(const TPixel *           image,
            const IndexBox           box,
            const VoteShape<Real> &  shape,
            const PointBlock<Real> & points,
            TPixel *                 labels)
{
  for (int n = 0; n < points.count; ++n)
  {
    labels[n] =
      IsInside(box, points.x[n], points.y[n], points.z[n]) != 0 ? ElectLabel(image, box, &shape, points.At(n)) : 0;
  }
}

template <typename TPixel, typename Real, typename TValue>
CLREG_VECTORIZED void
Write(const IndexBox           box,
      const PointBlock<Real> & points,
      const TValue *           values,
      const ResampleSettings & settings,
      void *                   output)
{
  const auto outside = settings.outside.As<TPixel>();
  const bool rounds = settings.rounds;
  const int  extrapolates = settings.extrapolates ? 1 : 0;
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
    static_cast<TPixel *>(output)[n] =
      (IsInside(box, points.x[n], points.y[n], points.z[n]) | extrapolates) != 0 ? pixel : outside;
  }
}

template <typename Real, typename TValue>
using Reader = std::function<void(const PointBlock<Real> &, TValue *)>;

template <typename TPixel, typename Real, typename TValue>
Reader<Real, TValue>
ReaderOf(const WarpJob<Real> & job, Interpolation interpolation)
{
  const void *   image = job.input.pixels.get();
  const IndexBox box = BoxOf(job.input.region);
  if (interpolation == Interpolation::Label)
  {
    return [=, shape = VoteShapeOf<Real>(job.settings.label)](const PointBlock<Real> & points, TValue * values)
    {
      TPixel labels[BlockSize];
      ElectLabels(static_cast<const TPixel *>(image), box, shape, points, labels);
      std::transform(labels, labels + points.count, values, [](TPixel label) { return static_cast<TValue>(label); });
    };
  }
  if constexpr (std::is_same_v<TValue, Real>)
  {
    if (interpolation == Interpolation::Linear)
    {
      return [=](const PointBlock<Real> & points, Real * values) { ReadLinear<TPixel>(image, box, points, values); };
    }
  }
  return [=](const PointBlock<Real> & points, TValue * values) { ReadNearest<TPixel>(image, box, points, values); };
}

template <typename Real, typename TValue>
struct PixelPath
{
  Reader<Real, TValue> read;
  Reader<Real, TValue> readNearest;
  void (*write)(IndexBox, const PointBlock<Real> &, const TValue *, const ResampleSettings &, void *);

  template <typename TPixel>
  void
  ReadAs(const WarpJob<Real> & job)
  {
    read = ReaderOf<TPixel, Real, TValue>(job, job.settings.interpolation);
    readNearest = ReaderOf<TPixel, Real, TValue>(job, Interpolation::Nearest);
  }

  void
  Run(const Executor & executor, const WarpJob<Real> & job) const
  {
    const IndexBox    box = BoxOf(job.input.region);
    const std::size_t pixelBytes = BytesOf(job.output.type);
    const auto        warpBlock = [&](const PointBlock<Real> & points, std::ptrdiff_t offset)
    {
      alignas(64) TValue values[BlockSize];
      read(points, values);
      if (job.settings.extrapolates)
      {
        alignas(64) TValue nearest[BlockSize];
        readNearest(points, nearest);
        for (int n = 0; n < points.count; ++n)
        {
          values[n] = IsInside(box, points.x[n], points.y[n], points.z[n]) != 0 ? values[n] : nearest[n];
        }
      }
      write(box, points, values, job.settings, HostData<char>(job.output.pixels) + offset * pixelBytes);
    };
    const Region & region = job.output.region;
    ForEachMappedBlock<Real>(executor, job.chain, ExtentOf(region.start), ExtentOf(region.size), warpBlock);
  }
};
} // namespace

template <typename Real>
void
WarpOnHost(const Executor & executor, const WarpJob<Real> & job)
{
  if (CopiesPixels(job.input.type, job.output.type, job.settings))
  {
    VisitPixelType(job.input.type,
                   [&](auto pixel)
                   {
                     using Pixel = decltype(pixel);
                     PixelPath<Real, Pixel> path{ {}, {}, Write<Pixel, Real, Pixel> };
                     path.template ReadAs<Pixel>(job);
                     path.Run(executor, job);
                   });
    return;
  }
  PixelPath<Real, Real> path{};
  VisitPixelType(job.input.type, [&](auto pixel) { path.template ReadAs<decltype(pixel)>(job); });
  VisitPixelType(job.output.type, [&](auto pixel) { path.write = Write<decltype(pixel), Real, Real>; });
  if (UsesTaps(job.settings.interpolation))
  {
    path.read =
      [&job, kernel = TapKernelOf(job.settings, PixelTypeOf<Real>())](const PointBlock<Real> & points, Real * values)
    { SumTaps(kernel, HostData<Real>(job.prefiltered), BoxOf(job.input.region), points, values); };
  }
  path.Run(executor, job);
}

template void
WarpOnHost(const Executor &, const WarpJob<float> &);
template void
WarpOnHost(const Executor &, const WarpJob<double> &);
} // namespace clreg
