// A chain of transforms as the kernels see it. A point stays in the space where it started while each B-spline stage
// adds its displacement, and one last map takes it to the target's space. A zero displacement thus costs no rounding.
#ifndef clregChainMath_h
#define clregChainMath_h
#include "SplineMath.h"
CLREG_NAMESPACE_BEGIN

CLREG_GENERIC
CLREG_STRUCT(Point)
{
  Real x, y, z;
};

// Three rows of (matrix, offset).
CLREG_GENERIC
CLREG_STRUCT(PointMap)
{
  Real m[12];
};

// Each knot is four Reals: a displacement in knot spacings along the knot grid's axes, and a zero.
CLREG_GENERIC
CLREG_STRUCT(ChainStage)
{
  CLREG_OF(PointMap) toKnots;
  CLREG_OF(PointMap) fromKnots; // Its offset is zero.
  Extent size;
  int    firstKnot;
};

CLREG_GENERIC
CLREG_INLINE
CLREG_OF(Point) MapPoint(const CLREG_OF(PointMap) * map, Real x, Real y, Real z)
{
  CLREG_OF(Point) mapped;
  mapped.x = MulAdd(map->m[2], z, MulAdd(map->m[1], y, MulAdd(map->m[0], x, map->m[3])));
  mapped.y = MulAdd(map->m[6], z, MulAdd(map->m[5], y, MulAdd(map->m[4], x, map->m[7])));
  mapped.z = MulAdd(map->m[10], z, MulAdd(map->m[9], y, MulAdd(map->m[8], x, map->m[11])));
  return mapped;
}

CLREG_NAMESPACE_END
#endif
