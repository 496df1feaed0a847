// What a function of one voxel is given, and what it may add to totals over all voxels. See Compute/Voxels.h.
#ifndef clregVoxel_h
#define clregVoxel_h
#include "Portable.h"
CLREG_NAMESPACE_BEGIN

CLREG_STRUCT(Voxel)
{
  Extent at, size;
  int    offset;
};

CLREG_STRUCT(Summands)
{
  float first, second, third; // Each is summed.
  float highest, lowest;
};

CLREG_INLINE Summands
SummandsOf(float first, float second, float third)
{
  const Summands summands = { first, second, third, -INFINITY, INFINITY };
  return summands;
}

CLREG_INLINE Summands
Combined(Summands a, Summands b)
{
  const Summands both = { a.first + b.first, a.second + b.second, a.third + b.third, AtLeast(b.highest, a.highest),
                          AtMost(b.lowest, a.lowest) };
  return both;
}

CLREG_INLINE int
AlongAxis(Extent extent, int axis)
{
  return axis == 0 ? extent.x : axis == 1 ? extent.y : extent.z;
}

// From one voxel's offset to the next's.
CLREG_INLINE int
StrideAlong(Extent size, int axis)
{
  return axis == 0 ? 1 : axis == 1 ? size.x : size.x * size.y;
}

CLREG_NAMESPACE_END
#endif
