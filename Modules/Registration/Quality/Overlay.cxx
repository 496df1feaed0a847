#include "Quality/Overlay.h"

#include "ProbeProgram.h"
#include "Resample/Warp.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr int MostProbes = 12000; // That count.

using Partial = std::array<float, CLREG_EDGE_SUMS>;
} // namespace

Overlay::Overlay(const Pair & pair, const PackedChain & chain, int shrink, bool usesMasks)
  : m_Executor(pair.executor)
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
  m_Fixed = grid.values;
  m_Warped = warp(moving.image.values, Interpolation::Linear);
  m_FixedMask = usesMasks ? pair.fixed.At(shrink).mask : Buffer();
  m_WarpedMask = usesMasks && moving.mask ? warp(moving.mask, Interpolation::Nearest) : Buffer();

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
}

Buffer
Overlay::Visit(int sides, const Buffer & probes) const
{
  const int blocks = DivideUp(rule.count, CLREG_PROBES_PER_BLOCK);
  const int count = sides * blocks;
  Buffer    partials = m_Executor.Allocate<Partial>(count);
  if (m_Executor.OnDevice())
  {
    m_Executor.Launch({ ProbeProgram, "SumEdges" }, OverGroups(blocks, sides), rule, m_Fixed, m_Warped, m_FixedMask,
                      m_WarpedMask, blocks, partials, probes);
    return partials;
  }
  const ProbedImages images{ HostData(m_Fixed), HostData(m_Warped), HostData(m_FixedMask), HostData(m_WarpedMask) };
  const auto         sumBlock = [&](std::ptrdiff_t n)
  {
    const auto first = static_cast<int>(n % blocks) * CLREG_PROBES_PER_BLOCK;
    const auto side = static_cast<int>(n / blocks);
    Partial    sums{};
    for (int index = first; index < std::min(first + CLREG_PROBES_PER_BLOCK, rule.count); ++index)
    {
      const Probe probe = ProbeAt(&rule, &images, index, 0);
      AddEdges(probe, side > 0 ? ProbeAt(&rule, &images, index, side) : probe, sums.data());
      if (probes)
      {
        HostData<Probe>(probes)[index] = probe;
      }
    }
    HostData<Partial>(partials)[n] = sums;
  };
  m_Executor.ParallelFor(count, 4, OneByOne(sumBlock));
  return partials;
}

std::vector<Probe>
Overlay::Probes() const
{
  const Buffer probes = m_Executor.Allocate<Probe>(rule.count);
  Visit(1, probes);
  return m_Executor.Download<Probe>(probes, rule.count);
}

std::vector<Overlay::EdgeSums>
Overlay::SumEdges(int sides) const
{
  const std::size_t          blocks = DivideUp(rule.count, CLREG_PROBES_PER_BLOCK);
  const std::vector<Partial> partials = m_Executor.Download<Partial>(Visit(sides, {}), sides * blocks);
  std::vector<EdgeSums>      sums(sides);
  for (std::size_t n = 0; n < partials.size(); ++n)
  {
    std::transform(partials[n].begin(), partials[n].end(), sums[n / blocks].begin(), sums[n / blocks].begin(),
                   std::plus());
  }
  return sums;
}

std::vector<Overlay::EdgeSums>
Overlay::SumEdgesOfHeldOut(Extent blocks)
{
  const int count = EvenBlocks(blocks) * (std::min({ blocks.x, blocks.y, blocks.z }) > 1 ? 2 : 1);
  rule.blocks = blocks;
  rule.count = count * CLREG_PROBES_PER_BLOCK;
  std::vector<EdgeSums> sums;
  for (const Partial & partial : m_Executor.Download<Partial>(Visit(1, {}), count))
  {
    std::copy(partial.begin(), partial.end(), sums.emplace_back().begin());
  }
  return sums;
}
} // namespace clreg
