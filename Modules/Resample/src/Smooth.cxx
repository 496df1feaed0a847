#include "Smooth.h"

#include "SmoothProgram.h"

#include <algorithm>
#include <numeric>

namespace clreg
{
namespace
{
constexpr int SmoothRun = 8; // RUN in Smooth.cl

std::vector<float>
GaussianTaps(double sigma)
{
  const int           radius = static_cast<int>(std::ceil(3 * sigma));
  std::vector<double> weights;
  for (int tap = -radius; tap <= radius; ++tap)
  {
    weights.push_back(std::exp(-0.5 * tap * tap / (sigma * sigma)));
  }
  const double       total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<float> taps(weights.size());
  std::transform(weights.begin(), weights.end(), taps.begin(),
                 [total](double weight) { return static_cast<float>(weight / total); });
  return taps;
}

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

void
ConvolveOnHost(const Executor &           executor,
               const float *              input,
               Extent                     size,
               int                        axis,
               const std::vector<float> & taps,
               float *                    output)
{
  const int radius = static_cast<int>(taps.size() / 2);
  executor.ParallelForRows(size,
                           [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                           {
                             std::vector<float>         padded(axis == 0 ? size.x + 2 * radius : 0);
                             std::vector<const float *> rows(taps.size());
                             for (std::ptrdiff_t row = begin; row < end; ++row)
                             {
                               const float * own = input + row * size.x;
                               if (axis == 0)
                               {
                                 std::fill_n(std::copy_n(own, size.x, std::fill_n(padded.begin(), radius, own[0])),
                                             radius, own[size.x - 1]);
                                 std::iota(rows.begin(), rows.end(), padded.data());
                               }
                               else
                               {
                                 const int            at = static_cast<int>(axis == 1 ? row % size.y : row / size.y);
                                 const int            last = (axis == 1 ? size.y : size.z) - 1;
                                 const std::ptrdiff_t stride = axis == 1 ? size.x : std::ptrdiff_t{ size.x } * size.y;
                                 for (int tap = 0; tap <= 2 * radius; ++tap)
                                 {
                                   rows[tap] = own + (std::clamp(at + tap - radius, 0, last) - at) * stride;
                                 }
                               }
                               CombineRows(taps, rows, size.x, output + row * size.x);
                             }
                           });
}

void
ConvolveOnDevice(const Executor &           executor,
                 const Buffer &             input,
                 Extent                     size,
                 int                        axis,
                 const std::vector<float> & taps,
                 const Buffer &             output)
{
  const Extent      shape = axis == 2 ? Extent{ size.x * size.y, size.z, 1 } : size;
  const LaunchRange range = axis == 0 ? OverItems(DivideUp(static_cast<int>(CountOf(size)), 4))
                                      : OverItems(shape.x, DivideUp(shape.y, SmoothRun), shape.z);
  executor.Launch({ SmoothProgram, axis == 0 ? "ConvolveRows" : "ConvolveColumns" }, range, input, output, shape,
                  executor.Upload(taps), static_cast<int>(taps.size() / 2));
}
} // namespace

Volume
Smooth(const Executor & executor, const Volume & input, const Vector & sigmas)
{
  Volume smoothed = input;
  for (int axis = 0; axis < 3; ++axis)
  {
    if (sigmas[axis] <= 0 || IndexOf(input.size)[axis] == 1)
    {
      continue;
    }
    const Buffer output = executor.Allocate(CountOf(input.size));
    if (executor.OnDevice())
    {
      ConvolveOnDevice(executor, smoothed.values, input.size, axis, GaussianTaps(sigmas[axis]), output);
    }
    else
    {
      ConvolveOnHost(executor, HostData(smoothed.values), input.size, axis, GaussianTaps(sigmas[axis]),
                     HostData(output));
    }
    smoothed.values = output;
  }
  return smoothed;
}
} // namespace clreg
