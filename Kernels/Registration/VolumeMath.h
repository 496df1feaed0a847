// The change of volume at a voxel, from the places of its neighbours: central differences, and one-sided ones at edges.
#ifndef clregVolumeMath_h
#define clregVolumeMath_h

#include "ChainMath.h"
#include "ControlGridMath.h"

CLREG_NAMESPACE_BEGIN

// Between the voxels `before` and `after` floats away, in three planes. An `axis` of one voxel keeps its length.
CLREG_INLINE
CLREG_OF_FLOAT(Point) PlaceDerivative(CLREG_GLOBAL const float * own, Offset plane, int before, int after, int axis)
{
  const float weight = before != 0 && after != 0 ? 0.5F : 1.0F;
  const float alone = before == after ? 1.0F : 0.0F;
  const CLREG_OF_FLOAT(Point)
    derivative = { weight * (own[after] - own[before]) + (axis == 0 ? alone : 0),
                   weight * (own[plane + after] - own[plane + before]) + (axis == 1 ? alone : 0),
                   weight * (own[2 * plane + after] - own[2 * plane + before]) + (axis == 2 ? alone : 0) };
  return derivative;
}

CLREG_INLINE float
VolumeFactor(CLREG_GLOBAL const float * own, Offset plane, Neighbours to)
{
  const CLREG_OF_FLOAT(Point) a = PlaceDerivative(own, plane, to.before.x, to.after.x, 0);
  const CLREG_OF_FLOAT(Point) b = PlaceDerivative(own, plane, to.before.y, to.after.y, 1);
  const CLREG_OF_FLOAT(Point) c = PlaceDerivative(own, plane, to.before.z, to.after.z, 2);
  return a.x * (b.y * c.z - b.z * c.y) - a.y * (b.x * c.z - b.z * c.x) + a.z * (b.x * c.y - b.y * c.x);
}

CLREG_INLINE Neighbours
VoxelNeighboursOf(Extent size, Extent at)
{
  const Extent strides = { 1, size.x, size.x * size.y };
  return NeighboursWithin(size, strides, at);
}

CLREG_NAMESPACE_END
#endif
