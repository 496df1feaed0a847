// Per-voxel rules of the intensity operations. A mask includes the voxels where it is above 0.
#ifndef clregIntensityMath_h
#define clregIntensityMath_h
#include "Portable.h"
CLREG_NAMESPACE_BEGIN

#define CLREG_LARGEST_FLOAT 3.402823466e38F

// The operations that ChangeValues can apply, with its parameters a and b.
#define CLREG_RESCALE 0   // (value - a) * b, clamped to [0, 1]; NaN gives 0.
#define CLREG_NON_ZERO 1  // 1 where the value is a number other than 0, else 0.
#define CLREG_IS_FINITE 2 // 1 or 0.
#define CLREG_ABOVE 3     // 1 where value > a, else 0.
#define CLREG_AT_MOST 4   // 1 where value <= a, else 0.
#define CLREG_UNLIKE 5    // 1 where value is further than b from a, else 0.

CLREG_INLINE int
IsFinite(float value)
{
  return Abs(value) <= CLREG_LARGEST_FLOAT;
}

CLREG_INLINE float
ChangeValue(int operation, float value, float a, float b)
{
  switch (operation)
  {
    case CLREG_RESCALE:
      return Clamp((value - a) * b, 0.0F, 1.0F);
    case CLREG_NON_ZERO:
      return Abs(value) > 0 ? 1.0F : 0.0F;
    case CLREG_IS_FINITE:
      return IsFinite(value) ? 1.0F : 0.0F;
    case CLREG_AT_MOST:
      return value <= a ? 1.0F : 0.0F;
    case CLREG_UNLIKE:
      return Abs(value - a) > b ? 1.0F : 0.0F;
    default:
      return value > a ? 1.0F : 0.0F;
  }
}

// Of the finite voxels inside a mask.
CLREG_STRUCT(Summary)
{
  float  minimum, maximum, sum;
  int    count;
  Extent first, last;
};

CLREG_INLINE Summary
EmptySummary(Extent size)
{
  const Summary empty = { CLREG_LARGEST_FLOAT, -CLREG_LARGEST_FLOAT, 0, 0, { size.x, size.y, size.z }, { -1, -1, -1 } };
  return empty;
}

CLREG_INLINE Summary
MergeSummaries(Summary a, Summary b)
{
  a.minimum = AtMost(a.minimum, b.minimum);
  a.maximum = AtLeast(a.maximum, b.maximum);
  a.sum += b.sum;
  a.count += b.count;
  a.first.x = b.first.x < a.first.x ? b.first.x : a.first.x;
  a.first.y = b.first.y < a.first.y ? b.first.y : a.first.y;
  a.first.z = b.first.z < a.first.z ? b.first.z : a.first.z;
  a.last.x = b.last.x > a.last.x ? b.last.x : a.last.x;
  a.last.y = b.last.y > a.last.y ? b.last.y : a.last.y;
  a.last.z = b.last.z > a.last.z ? b.last.z : a.last.z;
  return a;
}

CLREG_NAMESPACE_END
#endif
