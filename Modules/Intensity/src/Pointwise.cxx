#include "Intensity/Pointwise.h"

#include "Compute/Blocks.h"
#include "IntensityProgram.h"

namespace clreg
{
namespace
{
CLREG_VECTORIZED void
ChangeRange(const float *  input,
            const Change   change,
            const float *  factors,
            std::ptrdiff_t begin,
            std::ptrdiff_t end,
            float *        output)
{
  CLREG_SIMD
  for (std::ptrdiff_t n = begin; n < end; ++n)
  {
    output[n] = ChangeValue(change.operation, input[n], change.a, change.b) * (factors != nullptr ? factors[n] : 1.0F);
  }
}
} // namespace

Volume
ToFloat(const Executor & executor, const ImageView & image, Buffer pixels)
{
  const auto count = static_cast<int>(image.region.Count());
  Volume     volume{ executor.Allocate(count), ExtentOf(image.region.size), image.BufferToWorld() };
  if (executor.OnDevice() && (image.type != PixelType::Float64 || executor.Info().hasDoubles))
  {
    pixels = pixels ? pixels : Fetch(executor, image).pixels;
    executor.Launch({ IntensityProgram, "ToFloat" }, OverItems(count), pixels, static_cast<int>(image.type),
                    volume.values, count);
    return volume;
  }
  const PixelBuffer onHost =
    pixels && !executor.OnDevice() ? PixelBuffer{ pixels, image.type, image.region } : Fetch(executor.OnHost(), image);
  std::vector<float> staged(executor.OnDevice() ? count : 0);
  float *            values = executor.OnDevice() ? staged.data() : HostData(volume.values);
  ForEachBlock(executor, count,
               [&](std::ptrdiff_t first, int length) { LoadBlock(onHost, first, length, values + first); });
  executor.Write(volume.values, staged.data(), staged.size() * sizeof(float));
  return volume;
}

void
ChangeValues(
  const Executor & executor, const Volume & input, Change change, const Buffer & factors, const Buffer & output)
{
  const auto count = static_cast<int>(CountOf(input.size));
  if (executor.OnDevice())
  {
    executor.Launch({ IntensityProgram, "ChangeValues" }, OverItems(count), input.values, factors, output, count,
                    change.operation, change.a, change.b);
    return;
  }
  const auto changeRange = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  { ChangeRange(HostData(input.values), change, HostData(factors), begin, end, HostData(output)); };
  executor.ParallelFor(count, 1 << 15, changeRange);
}
} // namespace clreg
