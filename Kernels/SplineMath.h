// The uniform cubic B-spline, in knot units.
#ifndef clregSplineMath_h
#define clregSplineMath_h
#include "Portable.h"
CLREG_NAMESPACE_BEGIN

// The weight of a knot less than one spacing away.
CLREG_GENERIC
CLREG_INLINE Real
NearKnotWeight(Real distance)
{
  return (Real)2 / 3 - distance * distance * (1 - distance / 2);
}

// The weight of a knot whose reach of two spacings passes the point by `rest`, at most 1.
CLREG_GENERIC
CLREG_INLINE Real
FarKnotWeight(Real rest)
{
  return rest * rest * rest * ((Real)1 / 6);
}

CLREG_GENERIC
CLREG_INLINE Real
KnotWeight(Real difference)
{
  const Real distance = Abs(difference);
  return distance < 1 ? NearKnotWeight(distance) : FarKnotWeight(AtLeast(2 - distance, (Real)0));
}

CLREG_GENERIC
CLREG_STRUCT(KnotSupport)
{
  Real w0, w1, w2, w3;
  int  first;
};

// The four knots around `position` on an axis of `size` knots. Outside the valid region, whose faces belong to it
// within rounding, the weights are 0. The lone knot on the third axis of a 2-D spline has weight 1.
CLREG_GENERIC
CLREG_INLINE
CLREG_OF(KnotSupport) SupportAt(Real position, int size)
{
  const Real slack = (Real)size * (sizeof(Real) == 4 ? (Real)3e-7F : (Real)1e-13F);
  const Real inside = ((position >= 1 - slack) & (position <= (Real)(size - 2) + slack)) ? (Real)1 : (Real)0;
  const Real cell = AtLeast(AtMost(Floor(position), (Real)(size - 3)), (Real)1);
  const Real t = Clamp(position - cell, (Real)0, (Real)1);

  CLREG_OF(KnotSupport) support;
  support.w0 = inside * FarKnotWeight(1 - t) + (Real)(size == 1);
  support.w1 = inside * NearKnotWeight(t);
  support.w2 = inside * NearKnotWeight(1 - t);
  support.w3 = inside * FarKnotWeight(t);
  support.first = (int)cell - 1;
  return support;
}

// One axis of a voxel grid laid on knots: voxel i lies at knot position i * scale + offset.
CLREG_STRUCT(KnotAxis)
{
  float scale, offset;
  int   voxels, knots;
};

CLREG_INLINE float
VoxelWeight(KnotAxis axis, int voxel, int knot)
{
  return KnotWeight(MulAdd((float)voxel, axis.scale, axis.offset) - (float)knot) * (axis.knots == 1 ? 1.5F : 1.0F);
}

CLREG_INLINE int
FirstVoxelUnder(KnotAxis axis, int knot)
{
  return (int)AtLeast(Floor(((float)knot - 2 - axis.offset) / axis.scale) + 1, 0.0F);
}

CLREG_INLINE int
LastVoxelUnder(KnotAxis axis, int knot)
{
  return (int)AtMost(Floor(((float)knot + 2 - axis.offset) / axis.scale), (float)(axis.voxels - 1));
}

CLREG_NAMESPACE_END
#endif
