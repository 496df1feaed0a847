#include "Models/Slabs.h"

#include <algorithm>

namespace clreg
{
namespace
{
// In cells. A control point reaches two, and its neighbours one more.
constexpr int Overlap = 3;

Slab
SlabAround(const Volume & level, const LinkGrid & whole, int firstKept, int endOfKept)
{
  const int    cells = whole.knots.free.z - 1;
  const int    first = std::max(firstKept - Overlap, 0);
  const int    end = std::min(endOfKept + Overlap, cells);
  const int    steps = level.size.z - 1;
  const int    firstSlice = DivideUp(first * steps, cells);
  const int    planesBeforeKnots = (whole.points.padded.z - whole.knots.free.z) / 2;
  const double cellsPerSlice = static_cast<double>(cells) / steps;

  LinkGrid grid = whole;
  grid.voxels.z = grid.axes[2].voxels = end * steps / cells - firstSlice + 1;
  grid.axes[2].offset += static_cast<float>(firstSlice * cellsPerSlice - first);
  for (int * count : { &grid.axes[2].controlPoints, &grid.layout.size.z, &grid.points.free.z, &grid.points.padded.z,
                       &grid.knots.free.z, &grid.knots.padded.z })
  {
    *count -= cells - (end - first);
  }
  for (AffineMap * toWorld : { &grid.layout.knotToWorld, &grid.knotToWorld })
  {
    *toWorld = *toWorld * AffineMap::Translation({ 0, 0, 1.0 * first });
  }
  return { grid,
           { {}, grid.voxels, level.indexToWorld * AffineMap::Translation({ 0, 0, 1.0 * firstSlice }) },
           whole.layout,
           firstSlice,
           first,
           firstKept > 0 ? planesBeforeKnots + firstKept : 0,
           endOfKept < cells ? planesBeforeKnots + endOfKept : whole.layout.size.z };
}
} // namespace

void
Slab::Keep(const Executor & executor, const Buffer & own, const Buffer & all, int first) const
{
  constexpr std::size_t pointBytes = 4 * sizeof(float);
  const std::size_t     planeBytes = pointBytes * whole.size.x * whole.size.y;
  executor.Copy(all, first * pointBytes + firstKept * planeBytes, own, (endOfKept - firstKept) * planeBytes,
                (firstKept - firstPlane) * planeBytes);
}

std::vector<Slab>
SlabsOf(const Volume & level, const LinkGrid & grid, std::ptrdiff_t mostVoxels)
{
  if (CountOf(level.size) <= mostVoxels)
  {
    return { { grid, { {}, level.size, level.indexToWorld }, grid.layout, 0, 0, 0, grid.layout.size.z } };
  }
  const int cells = grid.knots.free.z - 1;
  for (int count = 2; count <= cells; ++count)
  {
    std::vector<Slab> slabs;
    slabs.reserve(count);
    for (int n = 0; n < count; ++n)
    {
      slabs.push_back(SlabAround(level, grid, n * cells / count, (n + 1) * cells / count));
    }
    if (std::all_of(slabs.begin(), slabs.end(),
                    [mostVoxels](const Slab & slab) { return CountOf(slab.voxels.size) <= mostVoxels; }))
    {
      return slabs;
    }
  }
  return {};
}
} // namespace clreg
