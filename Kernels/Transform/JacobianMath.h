// The determinant of a displacement field's Jacobian, by differences.
#ifndef clregJacobianMath_h
#define clregJacobianMath_h
#include "ChainMath.h"
CLREG_NAMESPACE_BEGIN

// The change of a vector for each voxel along one axis. At an edge, the difference to the one neighbour is multiplied
// by `edgeWeight`.
CLREG_GENERIC_PIXEL
CLREG_INLINE
CLREG_OF(Point)
DerivativeAlong(CLREG_GLOBAL const PIXEL * own, int components, Offset step, int at, int length, Real edgeWeight)
{
  CLREG_GLOBAL const PIXEL * before = at > 0 ? own - step : own;
  CLREG_GLOBAL const PIXEL * after = at + 1 < length ? own + step : own;
  const Real                 weight = at > 0 && at + 1 < length ? (Real)0.5F : edgeWeight;
  const CLREG_OF(Point) derivative = { weight * ((Real)after[0] - (Real)before[0]),
                                       components > 1 ? weight * ((Real)after[1] - (Real)before[1]) : 0,
                                       components > 2 ? weight * ((Real)after[2] - (Real)before[2]) : 0 };
  return derivative;
}

// `toSpace` takes derivatives along the voxel axes to derivatives along the axes of the vectors.
CLREG_GENERIC_PIXEL
CLREG_INLINE Real
DeterminantAt(CLREG_GLOBAL const PIXEL * field,
              int                        components,
              Extent                     size,
              Extent                     at,
              const CLREG_OF(PointMap) * toSpace,
              Real edgeWeight)
{
  const Offset               row = (Offset)components * size.x;
  CLREG_GLOBAL const PIXEL * own = field + ((Offset)at.z * size.y + at.y) * row + (Offset)at.x * components;
  const CLREG_OF(Point) x = DerivativeAlong(own, components, components, at.x, size.x, edgeWeight);
  const CLREG_OF(Point) y = DerivativeAlong(own, components, row, at.y, size.y, edgeWeight);
  const CLREG_OF(Point) z = DerivativeAlong(own, components, row * size.y, at.z, size.z, edgeWeight);
  CLREG_OF(Point) a = MapPoint(toSpace, x.x, y.x, z.x);
  CLREG_OF(Point) b = MapPoint(toSpace, x.y, y.y, z.y);
  CLREG_OF(Point) c = MapPoint(toSpace, x.z, y.z, z.z);
  a.x += 1;
  b.y += 1;
  c.z += 1;
  return a.x * (b.y * c.z - b.z * c.y) - a.y * (b.x * c.z - b.z * c.x) + a.z * (b.x * c.y - b.y * c.x);
}

CLREG_NAMESPACE_END
#endif
