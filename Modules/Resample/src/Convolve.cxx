#include "Resample/Convolve.h"

#include "Compute/Volume.h"
#include "ConvolveProgram.h"

namespace clreg
{
namespace
{
constexpr int ColumnRun = 8; // RUN in Convolve.cl

// `rows` has one pointer for each tap. The taps are symmetric, so two rows share a product.
CLREG_VECTORIZED void
CombineRows(const std::vector<float> & taps, const std::vector<const float *> & rows, int width, float * output)
{
  const std::size_t radius = taps.size() / 2;
  const float       centreTap = taps[radius];
  const float *     centre = rows[radius];
  CLREG_SIMD
  for (int x = 0; x < width; ++x)
  {
    output[x] = centreTap * centre[x];
  }
  for (std::size_t tap = 0; tap < radius; ++tap)
  {
    const float   weight = taps[tap];
    const float * before = rows[tap];
    const float * after = rows[2 * radius - tap];
    CLREG_SIMD
    for (int x = 0; x < width; ++x)
    {
      output[x] += weight * (before[x] + after[x]);
    }
  }
}

CLREG_VECTORIZED void
CombineRows(const std::vector<double> & taps, const std::vector<const double *> & rows, int width, double * output)
{
  std::fill_n(output, width, 0.0);
  for (std::size_t tap = 0; tap < taps.size(); ++tap)
  {
    const double   weight = taps[tap];
    const double * row = rows[tap];
    CLREG_SIMD
    for (int x = 0; x < width; ++x)
    {
      output[x] += weight * row[x];
    }
  }
}

// Only prefilters mirror, and they have few radii, so each gets a program of its own.
std::string
OptionsFor(const PixelBuffer & input, int axis, int radius, int edges)
{
  const std::string options = "-DREAL=" + OpenCLName(input.type) + " -DEDGES=" + std::to_string(edges);
  if (edges != MirroredEdges)
  {
    return options + (radius <= 4 ? " -DWIDEST_UNROLLED=4" : " -DWIDEST_UNROLLED=8");
  }
  return options + (input.region.size[axis] > radius ? " -DRADIUS=" + std::to_string(radius) : " -DROLLED");
}

template <typename Real>
PixelBuffer
ConvolveAs(const Executor & executor, const PixelBuffer & input, int axis, const std::vector<Real> & taps, int edges)
{
  PixelBuffer  output = AllocatePixels(executor, input.type, input.region, input.components);
  const int    components = input.components;
  const Extent voxels = ExtentOf(input.region.size);
  const Extent size{ components * voxels.x, voxels.y, voxels.z };
  const int    radius = static_cast<int>(taps.size() / 2);
  if (executor.OnDevice() && axis == 0 && components > 1)
  {
    executor.Launch({ ConvolveProgram, "ConvolveVectorRows", OptionsFor(input, axis, radius, edges) },
                    OverItems(voxels).EachReading(4 * taps.size()), input.pixels, output.pixels, voxels,
                    executor.Upload(taps), radius);
    return output;
  }
  if (executor.OnDevice())
  {
    const Extent      shape = axis == 2 ? Extent{ size.x * size.y, size.z, 1 } : size;
    const LaunchRange range = axis == 0 ? OverItems(DivideUp(static_cast<int>(CountOf(size)), 4))
                                        : OverItems(shape.x, DivideUp(shape.y, ColumnRun), shape.z);
    executor.Launch(
      { ConvolveProgram, axis == 0 ? "ConvolveRows" : "ConvolveColumns", OptionsFor(input, axis, radius, edges) },
      range.EachReading((axis == 0 ? 4 : ColumnRun) * taps.size()), input.pixels, output.pixels, shape,
      executor.Upload(taps), radius);
    return output;
  }
  const auto convolveRows = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    std::vector<Real>         padded(axis == 0 ? size.x + 2 * radius * components : 0);
    std::vector<const Real *> rows(taps.size());
    for (std::ptrdiff_t row = begin; row < end; ++row)
    {
      const Real * own = HostData<Real>(input.pixels) + row * size.x;
      if (axis == 0)
      {
        std::copy_n(own, size.x, padded.begin() + radius * components);
        for (int n = 0; n < radius; ++n)
        {
          for (const int x : { n - radius, voxels.x + n })
          {
            std::copy_n(own + IndexWithin(x, voxels.x, edges) * components, components,
                        &padded[(x + radius) * components]);
          }
        }
        for (int tap = 0; tap <= 2 * radius; ++tap)
        {
          rows[tap] = &padded[tap * components];
        }
      }
      else
      {
        const int            at = static_cast<int>(axis == 1 ? row % size.y : row / size.y);
        const int            length = axis == 1 ? size.y : size.z;
        const std::ptrdiff_t stride = axis == 1 ? size.x : std::ptrdiff_t{ size.x } * size.y;
        for (int tap = 0; tap <= 2 * radius; ++tap)
        {
          rows[tap] = own + (IndexWithin(at + tap - radius, length, edges) - at) * stride;
        }
      }
      CombineRows(taps, rows, size.x, HostData<Real>(output.pixels) + row * size.x);
    }
  };
  executor.ParallelForRows(size, convolveRows);
  return output;
}
} // namespace

PixelBuffer
Convolve(const Executor & executor, const PixelBuffer & input, int axis, const std::vector<double> & taps, int edges)
{
  return input.type == PixelType::Float32
           ? ConvolveAs(executor, input, axis, std::vector<float>(taps.begin(), taps.end()), edges)
           : ConvolveAs(executor, input, axis, taps, edges);
}
} // namespace clreg
