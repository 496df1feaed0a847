// The transpose of evaluating a B-spline at scattered points. The points are sorted by cell and cut into batches. Each
// batch sums what it gives the 4 x 4 x 4 knots from its cell's first, and each knot gathers from the batches in reach.
#ifndef clregKnotGatherMath_h
#define clregKnotGatherMath_h
#include "SplineMath.h"
CLREG_NAMESPACE_BEGIN

enum
{
  BatchKnots = 64
};

CLREG_INLINE Extent
CellsOf(Extent knots, int order)
{
  const Extent cells = { knots.x - KnotsUnderPoint(order, knots.x) + 1, knots.y - KnotsUnderPoint(order, knots.y) + 1,
                         knots.z - KnotsUnderPoint(order, knots.z) + 1 };
  return cells;
}

CLREG_INLINE float
WeightOnAxis(int order, int knots, int knot, float t)
{
  return knot >= KnotsUnderPoint(order, knots) ? 0 : knots > 1 ? WeightInCell(order, knot, t) : 1;
}

// `firstBatches` has each cell's first batch, and then the count of all.
CLREG_INLINE
CLREG_OF_FLOAT(Real4)
GatherKnot(CLREG_GLOBAL const       CLREG_OF_FLOAT(Real4) * sums,
           CLREG_GLOBAL const int * firstBatches,
           Extent                   cells,
           Extent                   knot)
{
  CLREG_OF_FLOAT(Real4) total = { 0, 0, 0, 0 };
  for (int place = 0; place < BatchKnots; ++place)
  {
    const Extent cell = { knot.x - place % 4, knot.y - place / 4 % 4, knot.z - place / 16 };
    if (cell.x >= 0 && cell.x < cells.x && cell.y >= 0 && cell.y < cells.y && cell.z >= 0 && cell.z < cells.z)
    {
      const int index = (cell.z * cells.y + cell.y) * cells.x + cell.x;
      for (int batch = firstBatches[index]; batch < firstBatches[index + 1]; ++batch)
      {
        const CLREG_OF_FLOAT(Real4) sum = sums[(Offset)batch * BatchKnots + place];
        total.x += sum.x;
        total.y += sum.y;
        total.z += sum.z;
      }
    }
  }
  return total;
}

CLREG_NAMESPACE_END
#endif
