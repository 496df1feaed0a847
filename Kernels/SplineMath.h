// Uniform B-splines, in knot units. They are cubic unless an order is given.
#ifndef clregSplineMath_h
#define clregSplineMath_h
#include "Portable.h"
CLREG_NAMESPACE_BEGIN

// Stands for a displacement field where an order is asked for.
enum
{
  FieldOrder = 0
};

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

// How far the valid region's faces lie inside the edge knots.
CLREG_INLINE float
MarginOf(int order)
{
  return 0.5F * (float)(order - 1);
}

// A spline's faces belong to its valid region, within rounding. A field's upper face does not.
CLREG_GENERIC
CLREG_INLINE int
IsInDomain(Real position, int size, int order)
{
  const Real slack = order == FieldOrder ? 0 : (Real)size * (sizeof(Real) == 4 ? (Real)3e-7F : (Real)1e-13F);
  const Real upper = (Real)(size - 1) - (Real)MarginOf(order) + slack;
  return (position >= (Real)MarginOf(order) - slack) & (order == FieldOrder ? position < upper : position <= upper);
}

// The four knots around `position` on an axis of `size` knots. Outside the valid region the weights are 0.
// The lone knot on the third axis of a 2-D spline has weight 1.
CLREG_GENERIC
CLREG_INLINE
CLREG_OF(KnotSupport) SupportAt(Real position, int size)
{
  const Real inside = IsInDomain(position, size, 3) ? (Real)1 : (Real)0;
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

CLREG_INLINE int
KnotsUnderPoint(int order, int size)
{
  const int count = order == FieldOrder ? 2 : order + 1;
  return count < size ? count : size;
}

// The weight of the `knot`th knot under a point that lies `t` of the way through its cell.
CLREG_GENERIC
CLREG_INLINE Real
WeightInCell(int order, int knot, Real t)
{
  const Real rest = 2 * knot > order ? t : 1 - t;
  if (order == 3)
  {
    return knot == 0 || knot == 3 ? FarKnotWeight(rest) : NearKnotWeight(knot == 1 ? t : 1 - t);
  }
  if (order == 2)
  {
    return knot == 1 ? (Real)0.5F + t * rest : rest * rest / 2;
  }
  return rest;
}

// The first knot of the cell that holds `position`, or of the nearest cell.
CLREG_GENERIC
CLREG_INLINE Real
CellOf(Real position, int size, int order)
{
  const Real margin = order == FieldOrder ? 0 : (Real)MarginOf(order);
  return Clamp(Floor(position - margin), (Real)0, (Real)(size - KnotsUnderPoint(order, size)));
}

CLREG_GENERIC
CLREG_INLINE Real
FractionOfCell(Real position, Real cell, int order)
{
  return Clamp(position - (order == FieldOrder ? 0 : (Real)MarginOf(order)) - cell, (Real)0, (Real)1);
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
