#include "Transform/MapGrid.h"

#include "MapGridProgram.h"
#include "Transform/SplineRows.h"

#include <algorithm>
#include <optional>

namespace clreg
{
namespace
{
template <typename Real>
CLREG_VECTORIZED void
PlaceVoxels(Extent first, PointBlock<Real> & points)
{
  const int count = points.count;
  for (int n = 0; n < count; ++n)
  {
    points.Set(n, { static_cast<Real>(first.x + n), static_cast<Real>(first.y), static_cast<Real>(first.z) });
  }
}

template <typename Real>
CLREG_VECTORIZED void
MapMovedVoxels(const PointMap<Real> map, Extent first, PointBlock<Real> & moves)
{
  const int count = moves.count;
  for (int n = 0; n < count; ++n)
  {
    moves.Set(n, MapPoint(&map, static_cast<Real>(first.x + n) + moves.x[n], static_cast<Real>(first.y) + moves.y[n],
                          static_cast<Real>(first.z) + moves.z[n]));
  }
}
} // namespace

template <typename Real>
void
ForEachMappedBlock(const Executor &            executor,
                   const CompiledChain<Real> & chain,
                   Extent                      start,
                   Extent                      size,
                   const BlockVisitor<Real> &  visit)
{
  const PointMap<Real> identity = ToPointMap<Real>({});
  const auto           mapRows = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    std::optional<SplineRows<Real>> spline;
    if (!chain.starts && !chain.links.empty() && (chain.isAligned || LiesAlongGrid(chain.links.front())))
    {
      spline.emplace(chain.links.front(), HostData<Real>(chain.controlPoints), start.x, size.x);
    }
    PointBlock<Real> points;
    for (std::ptrdiff_t row = begin; row < end; ++row)
    {
      const int y = start.y + static_cast<int>(row % size.y);
      const int z = start.z + static_cast<int>(row / size.y);
      if (spline)
      {
        spline->MoveTo(y, z);
      }
      const auto mapBlock = [&](int x, int count)
      {
        points.count = count;
        if (spline)
        {
          spline->Evaluate(x, points);
          MapMovedVoxels(chain.isAligned ? chain.last : identity, { start.x + x, y, z }, points);
          chain.isAligned ? void() : ThroughChain(chain, points, 1);
        }
        else
        {
          if (chain.starts)
          {
            const Real * first = HostData<Real>(chain.starts) + row * size.x + x;
            std::copy_n(first, count, points.x);
            std::copy_n(first + CountOf(size), count, points.y);
            std::copy_n(first + 2 * CountOf(size), count, points.z);
          }
          else
          {
            PlaceVoxels({ start.x + x, y, z }, points);
          }
          ThroughChain(chain, points);
        }
        visit(points, row * size.x + x);
      };
      ForEachBlockOfRow(size.x, mapBlock);
    }
  };
  executor.ParallelForRows(size, mapRows);
}

template void
ForEachMappedBlock(const Executor &, const CompiledChain<float> &, Extent, Extent, const BlockVisitor<float> &);
template void
ForEachMappedBlock(const Executor &, const CompiledChain<double> &, Extent, Extent, const BlockVisitor<double> &);

void
MapGrid(const Executor & executor, const CompiledChain<float> & chain, Extent size, const Buffer & field)
{
  if (executor.OnDevice())
  {
    const bool areCubic =
      std::all_of(chain.links.begin(), chain.links.end(),
                  [](const ChainLink<float> & link) { return IsWideCubic(&link) != 0 && link.size.z > 1; });
    const int depth = areCubic ? 2 : 1;
    executor.Launch({ MapGridProgram, "MapGrid" },
                    OverItems(size.x, size.y, DivideUp(size.z, depth)).EachReading(depth * chain.ReadsPerPoint()),
                    chain.UploadLinks(executor), chain.LinkCount(), areCubic ? 1 : 0, chain.controlPoints, chain.last,
                    size, field);
    return;
  }
  ForEachMappedBlock<float>(executor, chain, {}, size,
                            [&](const PointBlock<float> & points, std::ptrdiff_t offset)
                            {
                              std::copy_n(points.x, points.count, HostData(field) + offset);
                              std::copy_n(points.y, points.count, HostData(field) + offset + CountOf(size));
                              std::copy_n(points.z, points.count, HostData(field) + offset + 2 * CountOf(size));
                            });
}
} // namespace clreg
