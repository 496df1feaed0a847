#pragma once

#include "Transform/CompiledChain.h"

#include <algorithm>

namespace clreg
{
/** The CPU works on blocks small enough that every intermediate stays in the first-level cache. */
inline constexpr int BlockSize = 64;

/** Calls `visit(first, count)` for blocks that cover a row. The last may overlap the one before, which costs less than
 * the scalar end of every vectorised loop. */
template <typename TVisit>
void
ForEachBlockOfRow(int width, TVisit && visit)
{
  constexpr int widestVector = 16;
  for (int first = 0; first < width; first += BlockSize)
  {
    const int end = std::min(first + BlockSize, width);
    const int count = std::min(DivideUp(end - first, widestVector) * widestVector, width);
    visit(end - count, count);
  }
}

template <typename Real>
struct alignas(64) PointBlock
{
  Real x[BlockSize];
  Real y[BlockSize];
  Real z[BlockSize];
  int  count;

  CLREG_INLINE void
  Set(int n, Point<Real> point)
  {
    x[n] = point.x;
    y[n] = point.y;
    z[n] = point.z;
  }

  CLREG_INLINE Point<Real>
               At(int n) const
  {
    return { x[n], y[n], z[n] };
  }
};

template <typename Real>
void
AddDisplacement(const ChainLink<Real> & link, const Buffer & controlPoints, PointBlock<Real> & points);

/** Moves arbitrary points through a chain from one of its links on, on the CPU. */
template <typename Real>
void
ThroughChain(const CompiledChain<Real> & chain, PointBlock<Real> & points, std::size_t firstLink = 0);

/** Takes points back through a chain's links, on the CPU; the caller has undone its last map. Returns how many of
 * them no point reaches. Those get the nearest estimate. */
template <typename Real>
int
BackThroughLinks(const CompiledChain<Real> & chain, PointBlock<Real> & points);
} // namespace clreg
