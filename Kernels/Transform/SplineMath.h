// Uniform B-splines, in control point units. They are cubic unless an order is given.
#ifndef clregSplineMath_h
#define clregSplineMath_h
#include "Portable.h"
CLREG_NAMESPACE_BEGIN

// Stands for a displacement field where an order is asked for.
enum
{
  FieldOrder = 0
};

// The weight of a control point less than one spacing away.
CLREG_GENERIC
CLREG_INLINE Real
NearWeight(Real distance)
{
  return (Real)2 / 3 - distance * distance * (1 - distance / 2);
}

// The weight of a control point whose reach of two spacings passes the point by `rest`, at most 1.
CLREG_GENERIC
CLREG_INLINE Real
FarWeight(Real rest)
{
  return rest * rest * rest * ((Real)1 / 6);
}

CLREG_GENERIC
CLREG_INLINE Real
ControlPointWeight(Real difference)
{
  const Real distance = Abs(difference);
  return distance < 1 ? NearWeight(distance) : FarWeight(AtLeast(2 - distance, (Real)0));
}

CLREG_GENERIC
CLREG_STRUCT(Support)
{
  Real w0, w1, w2, w3;
  int  first;
};

// How far the valid region's faces lie inside the edge control points.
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

// The four control points around `position` on an axis of `size` control points. Outside the valid region the weights
// are 0. The lone control point on the third axis of a 2-D spline has weight 1.
CLREG_GENERIC
CLREG_INLINE
CLREG_OF(Support) SupportAt(Real position, int size)
{
  const Real inside = IsInDomain(position, size, 3) ? (Real)1 : (Real)0;
  const Real cell = AtLeast(AtMost(Floor(position), (Real)(size - 3)), (Real)1);
  const Real t = Clamp(position - cell, (Real)0, (Real)1);

  CLREG_OF(Support) support;
  support.w0 = inside * FarWeight(1 - t) + (Real)(size == 1);
  support.w1 = inside * NearWeight(t);
  support.w2 = inside * NearWeight(1 - t);
  support.w3 = inside * FarWeight(t);
  support.first = (int)cell - 1;
  return support;
}

CLREG_INLINE int
SupportOfPoint(int order, int size)
{
  const int count = order == FieldOrder ? 2 : order + 1;
  return count < size ? count : size;
}

// The weight of the `controlPoint`th control point under a point that lies `t` of the way through its cell.
CLREG_GENERIC
CLREG_INLINE Real
WeightInCell(int order, int controlPoint, Real t)
{
  const Real rest = 2 * controlPoint > order ? t : 1 - t;
  if (order == 3)
  {
    return controlPoint == 0 || controlPoint == 3 ? FarWeight(rest) : NearWeight(controlPoint == 1 ? t : 1 - t);
  }
  if (order == 2)
  {
    return controlPoint == 1 ? (Real)0.5F + t * rest : rest * rest / 2;
  }
  return rest;
}

// The first control point of the cell that holds `position`, or of the nearest cell.
CLREG_GENERIC
CLREG_INLINE Real
CellOf(Real position, int size, int order)
{
  const Real margin = order == FieldOrder ? 0 : (Real)MarginOf(order);
  return Clamp(Floor(position - margin), (Real)0, (Real)(size - SupportOfPoint(order, size)));
}

CLREG_GENERIC
CLREG_INLINE Real
FractionOfCell(Real position, Real cell, int order)
{
  return Clamp(position - (order == FieldOrder ? 0 : (Real)MarginOf(order)) - cell, (Real)0, (Real)1);
}

// One axis of a voxel grid laid on control points: voxel i lies at control point position i * scale + offset.
CLREG_STRUCT(GridAxis)
{
  float scale, offset;
  int   voxels, controlPoints;
};

// See PlaneGather.h.
CLREG_STRUCT(PlaneRule)
{
  GridAxis x, y;
  int      rows; // Of control points, for each group.
};

CLREG_INLINE float
VoxelWeight(GridAxis axis, int voxel, int controlPoint)
{
  return ControlPointWeight(MulAdd((float)voxel, axis.scale, axis.offset) - (float)controlPoint) *
         (axis.controlPoints == 1 ? 1.5F : 1.0F);
}

CLREG_INLINE int
FirstVoxelUnder(GridAxis axis, int controlPoint)
{
  return (int)AtLeast(Floor(((float)controlPoint - 2 - axis.offset) / axis.scale) + 1, 0.0F);
}

CLREG_INLINE int
LastVoxelUnder(GridAxis axis, int controlPoint)
{
  return (int)AtMost(Floor(((float)controlPoint + 2 - axis.offset) / axis.scale), (float)(axis.voxels - 1));
}

CLREG_NAMESPACE_END
#endif
