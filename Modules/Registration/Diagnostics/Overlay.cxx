#include "Diagnostics/Overlay.h"

#include "ProbeProgram.h"
#include "Resample/Warp.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr int MostProbes = 12000; // That count.
} // namespace

Overlay::Overlay(const Pair & pair, const PackedChain & chain, int shrink, int sides, bool usesMasks)
{
  const Executor &   executor = pair.executor;
  const Volume &     grid = pair.fixed.At(shrink).image;
  const ImageLevel & moving = pair.moving.At(shrink);
  const auto         warp = [&](const Buffer & values, Interpolation interpolation)
  {
    Buffer result = executor.Allocate(CountOf(grid.size));
    Warp(executor, { values, PixelType::Float32, { {}, IndexOf(moving.image.size) } },
         Compile<float>(chain, grid.indexToWorld, moving.image.indexToWorld.Inverse()),
         { result, PixelType::Float32, { {}, IndexOf(grid.size) } },
         { interpolation, true, PixelValue::Nearest(CLREG_LEFT_OUT, PixelType::Float32) });
    return result;
  };
  const Buffer warped = warp(moving.image.values, Interpolation::Linear);
  const Buffer fixedMask = usesMasks ? pair.fixed.At(shrink).mask : Buffer();
  const Buffer warpedMask = usesMasks && moving.mask ? warp(moving.mask, Interpolation::Nearest) : Buffer();

  const double voxelRoom = std::abs(grid.indexToWorld.Determinant());
  const double sparseness =
    std::clamp(static_cast<double>(CountOf(grid.size)) * voxelRoom / pair.MostSharedRoom(), 1.0, 10.0);
  rule.size = grid.size;
  rule.step = static_cast<int>(ScatteredStep(grid.size, std::llround(MostProbes * sparseness)));
  rule.count = DivideUp(static_cast<int>(CountOf(grid.size)), rule.step);
  for (int axis = 0; axis < 3; ++axis)
  {
    rule.perSpacing[axis] = static_cast<float>(shrink * pair.finestSpacing / grid.indexToWorld.Scales()[axis]);
  }
  const std::size_t count = std::size_t{ 1 } * sides * rule.count;
  if (executor.OnDevice())
  {
    const Buffer taken = executor.Allocate<Probe>(count);
    executor.Launch({ ProbeProgram, "TakeProbes" }, OverItems(rule.count, sides), rule, sides, grid.values, warped,
                    fixedMask, warpedMask, taken);
    probes = executor.Download<Probe>(taken, count);
    return;
  }
  probes.resize(count);
  const ProbedImages images{ HostData(grid.values), HostData(warped), HostData(fixedMask), HostData(warpedMask) };
  executor.ParallelFor(
    sides * rule.count, 4096,
    OneByOne(
      [&](std::ptrdiff_t n)
      { probes[n] = ProbeAt(&rule, &images, static_cast<int>(n % rule.count), static_cast<int>(n / rule.count)); }));
}
} // namespace clreg
