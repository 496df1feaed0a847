#ifndef clregPointBlock_h
#define clregPointBlock_h

#include "CompiledChain.h"

namespace clreg
{
/** The CPU works on blocks small enough that every intermediate stays in the first-level cache. */
inline constexpr int BlockSize = 64;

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
};

/** Moves arbitrary points through all of a chain, on the CPU. */
template <typename Real>
void
ThroughChain(const CompiledChain<Real> & chain, PointBlock<Real> & points);
} // namespace clreg

#endif
