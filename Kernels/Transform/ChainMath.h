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

// Each control point is four Reals: a displacement in grid spacings along the control point grid's axes, and a zero.
CLREG_GENERIC
CLREG_STRUCT(ChainLink)
{
  CLREG_OF(PointMap) toGrid;
  CLREG_OF(PointMap) fromGrid; // Its offset is zero.
  Extent size;
  int    firstControlPoint; // Where control point (0, 0, 0) is, or would be in a buffer that holds only a box of the
                            // control points.
  int rowStep, planeStep;
  int order;
  int padding; // Makes the size the same for every compiler.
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

// Whether a link has the four rows of four control points that the fast paths read.
CLREG_GENERIC
CLREG_INLINE int
IsWideCubic(const CLREG_OF(ChainLink) * link)
{
  return link->order == 3 && link->size.y > 1;
}

// A spline has one control point along an axis that it lacks.
CLREG_GENERIC
CLREG_INLINE int
IsInLink(const CLREG_OF(ChainLink) * link, CLREG_OF(Point) at)
{
  const int isSpline = link->order != FieldOrder;
  return IsInDomain(at.x, link->size.x, link->order) &&
         ((isSpline && link->size.y == 1) || IsInDomain(at.y, link->size.y, link->order)) &&
         ((isSpline && link->size.z == 1) || IsInDomain(at.z, link->size.z, link->order));
}

// The displacement of a link of any kind at a position among its control points. Control points without weight are not
// read, which leaves one fetch where a field shares the voxels' grid.
CLREG_GENERIC
CLREG_INLINE
CLREG_OF(Point)
DisplacementAt(const CLREG_OF(ChainLink) * link, CLREG_GLOBAL const CLREG_OF(Real4) * controlPoints, CLREG_OF(Point) at)
{
  CLREG_OF(Point) move = { 0, 0, 0 };
  if (!IsInLink(link, at))
  {
    return move;
  }
  const Extent size = link->size;
  const int    order = link->order;
  const CLREG_OF(Point)
    cell = { CellOf(at.x, size.x, order), CellOf(at.y, size.y, order), CellOf(at.z, size.z, order) };
  const CLREG_OF(Point) t = { FractionOfCell(at.x, cell.x, order), FractionOfCell(at.y, cell.y, order),
                              FractionOfCell(at.z, cell.z, order) };
  for (int z = 0; z < SupportOfPoint(order, size.z); ++z)
  {
    const Real planeWeight = size.z > 1 ? WeightInCell(order, z, t.z) : 1;
    for (int y = 0; y < SupportOfPoint(order, size.y) && planeWeight > 0; ++y)
    {
      const Real rowWeight = planeWeight * (size.y > 1 ? WeightInCell(order, y, t.y) : 1);
      const int  row =
        link->firstControlPoint + ((int)cell.z + z) * link->planeStep + ((int)cell.y + y) * link->rowStep + (int)cell.x;
      for (int x = 0; x < SupportOfPoint(order, size.x); ++x)
      {
        const Real weight = rowWeight * (size.x > 1 ? WeightInCell(order, x, t.x) : 1);
        if (weight > 0)
        {
          const CLREG_OF(Real4) controlPoint = controlPoints[row + x];
          move.x = MulAdd(weight, controlPoint.x, move.x);
          move.y = MulAdd(weight, controlPoint.y, move.y);
          move.z = MulAdd(weight, controlPoint.z, move.z);
        }
      }
    }
  }
  return move;
}

CLREG_NAMESPACE_END
#endif
