// The finished part of a chain as a dense field: where each fixed voxel lies in the moving image. It has three planes,
// and a rim one voxel wide on every axis longer than one voxel, so that central differences need no edge case.
#ifndef clregFieldMath_h
#define clregFieldMath_h
#include "SampleMath.h"
#include "Voxel.h"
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

// Trilinear, and carried on beyond the edge voxels. Were the image constant there, nothing could draw an outermost
// slice inwards.
CLREG_INLINE
CLREG_OF_FLOAT(ValueAndGradient) ExtendedTrilinear(CLREG_OF_FLOAT(Corners) c, float x, float y, float z)
{
  const float v00 = Lerp(c.v000, c.v100, x);
  const float v10 = Lerp(c.v010, c.v110, x);
  const float v01 = Lerp(c.v001, c.v101, x);
  const float v11 = Lerp(c.v011, c.v111, x);
  const float v0 = Lerp(v00, v10, y);
  const float v1 = Lerp(v01, v11, y);
  const CLREG_OF_FLOAT(ValueAndGradient)
    sample = { Lerp(v0, v1, z),
               Lerp(Lerp(c.v100 - c.v000, c.v110 - c.v010, y), Lerp(c.v101 - c.v001, c.v111 - c.v011, y), z),
               Lerp(v10 - v00, v11 - v01, z), v1 - v0 };
  return sample;
}

// The chain rule: the image's gradient along a direction in which the field changes by (x, y, z).
CLREG_INLINE float
DerivativeAlong(CLREG_OF_FLOAT(ValueAndGradient) image, float x, float y, float z)
{
  return MulAdd(image.dz, z, MulAdd(image.dy, y, image.dx * x));
}

// `coarse` has `samples` along the axis, at every other voxel from -2 on. Between them, the field is their cubic.
CLREG_INLINE void
RefineAlong(int axis, Voxel voxel, int samples, CLREG_GLOBAL const float * coarse, CLREG_GLOBAL float * fine)
{
  const Extent size = { axis == 0 ? samples : voxel.size.x, axis == 1 ? samples : voxel.size.y,
                        axis == 2 ? samples : voxel.size.z };
  const Extent at = { axis == 0 ? voxel.at.x / 2 : voxel.at.x, axis == 1 ? voxel.at.y / 2 : voxel.at.y,
                      axis == 2 ? voxel.at.z / 2 : voxel.at.z };
  const Offset step = StrideAlong(size, axis);
  const float  isBetween = (float)(AlongAxis(voxel.at, axis) & 1);
  CLREG_UNROLL
  for (Offset plane = 0; plane < 3; ++plane)
  {
    CLREG_GLOBAL const float * own = coarse + ((plane * size.z + at.z) * size.y + at.y) * size.x + at.x + step;
    const float                bend = (own[0] - own[-step]) + (own[step] - own[2 * step]);
    fine[plane * voxel.size.x * voxel.size.y * voxel.size.z + voxel.offset] =
      own[0] + isBetween * (0.5F * (own[step] - own[0]) + 0.0625F * bend);
  }
}

// A constant axis lets the CPU vectorise.
CLREG_INLINE void
RefineVoxel(Voxel voxel, int axis, int samples, CLREG_GLOBAL const float * coarse, CLREG_GLOBAL float * fine)
{
  axis == 0   ? RefineAlong(0, voxel, samples, coarse, fine)
  : axis == 1 ? RefineAlong(1, voxel, samples, coarse, fine)
              : RefineAlong(2, voxel, samples, coarse, fine);
}

CLREG_NAMESPACE_END
#endif
