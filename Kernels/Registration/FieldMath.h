// The finished part of a chain as a dense field: where each fixed voxel lies in the moving image. It has three planes,
// and a rim one voxel wide on every axis longer than one voxel, so that central differences need no edge case.
#ifndef clregFieldMath_h
#define clregFieldMath_h
#include "SampleMath.h"
CLREG_NAMESPACE_BEGIN

CLREG_STRUCT(FieldLayout)
{
  Extent size;   // Without the rim.
  Extent padded; // With it.
  Extent step;   // To the next voxel; 0 on an axis without a rim.
};

CLREG_INLINE int
FieldOffset(FieldLayout layout, int x, int y, int z)
{
  return (x + 1) * layout.step.x + (y + 1) * layout.step.y + (z + 1) * layout.step.z;
}

// One component of the field and its gradient at a voxel.
CLREG_INLINE
CLREG_OF_FLOAT(ValueAndGradient) FieldAround(CLREG_GLOBAL const float * voxel, Extent step)
{
  const CLREG_OF_FLOAT(ValueAndGradient)
    around = { voxel[0], 0.5F * (voxel[step.x] - voxel[-step.x]), 0.5F * (voxel[step.y] - voxel[-step.y]),
               0.5F * (voxel[step.z] - voxel[-step.z]) };
  return around;
}

// A link moves a voxel by about one voxel at most, so while it is fitted the field is taken to first order.
CLREG_INLINE float
FieldAfterMove(CLREG_OF_FLOAT(ValueAndGradient) around, float x, float y, float z)
{
  return MulAdd(around.dz, z, MulAdd(around.dy, y, MulAdd(around.dx, x, around.value)));
}

// The chain rule: the image's gradient along a direction in which the field changes by (x, y, z).
CLREG_INLINE float
DerivativeAlong(CLREG_OF_FLOAT(ValueAndGradient) image, float x, float y, float z)
{
  return MulAdd(image.dz, z, MulAdd(image.dy, y, image.dx * x));
}

CLREG_NAMESPACE_END
#endif
