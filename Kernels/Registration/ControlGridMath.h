// A link's control points have four floats each, in grid spacings. The free ones lie inside a rim of zeros, which
// gradients and moments lack.
#ifndef clregControlGridMath_h
#define clregControlGridMath_h

#include "Portable.h"

CLREG_NAMESPACE_BEGIN

CLREG_STRUCT(ControlGrid)
{
  Extent free, padded;
};

// The free control point of float `n` of a gradient.
CLREG_INLINE Extent
FreePointOf(ControlGrid grid, int n)
{
  const int    row = n / 4 / grid.free.x;
  const Extent at = { n / 4 % grid.free.x, row % grid.free.y, row / grid.free.y };
  return at;
}

// In floats, from one control point to the next along each axis.
CLREG_INLINE Extent
StridesOf(ControlGrid grid)
{
  const Extent strides = { 4, 4 * grid.padded.x, 4 * grid.padded.x * grid.padded.y };
  return strides;
}

// In floats; 0 where there is no neighbour.
CLREG_STRUCT(Neighbours)
{
  Extent before, after;
};

CLREG_INLINE Neighbours
NeighboursWithin(Extent size, Extent to, Extent at)
{
  const Neighbours neighbours = { { at.x > 0 ? -to.x : 0, at.y > 0 ? -to.y : 0, at.z > 0 ? -to.z : 0 },
                                  { at.x + 1 < size.x ? to.x : 0, at.y + 1 < size.y ? to.y : 0,
                                    at.z + 1 < size.z ? to.z : 0 } };
  return neighbours;
}

CLREG_INLINE Neighbours
FreeNeighboursOf(ControlGrid grid, Extent at)
{
  return NeighboursWithin(grid.free, StridesOf(grid), at);
}

CLREG_INLINE Extent
RimOf(ControlGrid grid)
{
  const int    width = (grid.padded.x - grid.free.x) / 2;
  const Extent rim = { width, width, (grid.padded.z - grid.free.z) / 2 };
  return rim;
}

CLREG_INLINE int
PaddedOffset(ControlGrid grid, Extent at)
{
  const Extent strides = StridesOf(grid);
  const Extent rim = RimOf(grid);
  return (at.x + rim.x) * strides.x + (at.y + rim.y) * strides.y + (at.z + rim.z) * strides.z;
}

CLREG_NAMESPACE_END
#endif
