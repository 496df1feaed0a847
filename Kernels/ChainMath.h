// A chain of transforms as the kernels see it. A point stays in the space where it started while each spline or field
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
  int    firstKnot; // Where knot (0, 0, 0) is, or would be in a buffer that holds only a box of the knots.
  int    rowStep, planeStep;
  int    order;
  int    padding; // Makes the size the same for every compiler.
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

// Whether a stage has the four rows of four knots that the fast paths read.
CLREG_GENERIC
CLREG_INLINE int
IsWideCubic(const CLREG_OF(ChainStage) * stage)
{
  return stage->order == 3 && stage->size.y > 1;
}

// A spline has one knot along an axis that it lacks.
CLREG_GENERIC
CLREG_INLINE int
IsInStage(const CLREG_OF(ChainStage) * stage, CLREG_OF(Point) at)
{
  const int isSpline = stage->order != FieldOrder;
  return IsInDomain(at.x, stage->size.x, stage->order) &&
         ((isSpline && stage->size.y == 1) || IsInDomain(at.y, stage->size.y, stage->order)) &&
         ((isSpline && stage->size.z == 1) || IsInDomain(at.z, stage->size.z, stage->order));
}

// The displacement of a stage of any kind at a position among its knots. Knots without weight are not read, which
// leaves one fetch where a field shares the voxels' grid.
CLREG_GENERIC
CLREG_INLINE
CLREG_OF(Point)
DisplacementAt(const CLREG_OF(ChainStage) * stage, CLREG_GLOBAL const CLREG_OF(Real4) * knots, CLREG_OF(Point) at)
{
  CLREG_OF(Point) move = { 0, 0, 0 };
  if (!IsInStage(stage, at))
  {
    return move;
  }
  const Extent size = stage->size;
  const int    order = stage->order;
  const CLREG_OF(Point)
    cell = { CellOf(at.x, size.x, order), CellOf(at.y, size.y, order), CellOf(at.z, size.z, order) };
  const CLREG_OF(Point) t = { FractionOfCell(at.x, cell.x, order), FractionOfCell(at.y, cell.y, order),
                              FractionOfCell(at.z, cell.z, order) };
  for (int z = 0; z < KnotsUnderPoint(order, size.z); ++z)
  {
    const Real planeWeight = size.z > 1 ? WeightInCell(order, z, t.z) : 1;
    for (int y = 0; y < KnotsUnderPoint(order, size.y) && planeWeight > 0; ++y)
    {
      const Real rowWeight = planeWeight * (size.y > 1 ? WeightInCell(order, y, t.y) : 1);
      const int  row =
        stage->firstKnot + ((int)cell.z + z) * stage->planeStep + ((int)cell.y + y) * stage->rowStep + (int)cell.x;
      for (int x = 0; x < KnotsUnderPoint(order, size.x); ++x)
      {
        const Real weight = rowWeight * (size.x > 1 ? WeightInCell(order, x, t.x) : 1);
        if (weight > 0)
        {
          const CLREG_OF(Real4) knot = knots[row + x];
          move.x = MulAdd(weight, knot.x, move.x);
          move.y = MulAdd(weight, knot.y, move.y);
          move.z = MulAdd(weight, knot.z, move.z);
        }
      }
    }
  }
  return move;
}

CLREG_NAMESPACE_END
#endif
