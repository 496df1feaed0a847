// The transpose of evaluating a B-spline at scattered points. The points are sorted by cell and cut into batches. Each
// batch sums what it gives the 4 x 4 x 4 control points from its cell's first, and each control point gathers from the
// batches in reach.
#ifndef clregControlPointGatherMath_h
#define clregControlPointGatherMath_h
#include "SplineMath.h"
CLREG_NAMESPACE_BEGIN

enum
{
  BatchControlPoints = 64
};

CLREG_INLINE Extent
CellsOf(Extent controlPoints, int order)
{
  const Extent cells = { controlPoints.x - SupportOfPoint(order, controlPoints.x) + 1,
                         controlPoints.y - SupportOfPoint(order, controlPoints.y) + 1,
                         controlPoints.z - SupportOfPoint(order, controlPoints.z) + 1 };
  return cells;
}

CLREG_INLINE float
WeightOnAxis(int order, int controlPoints, int controlPoint, float t)
{
  return controlPoint >= SupportOfPoint(order, controlPoints) ? 0
         : controlPoints > 1                                  ? WeightInCell(order, controlPoint, t)
                                                              : 1;
}

// `firstBatches` has each cell's first batch, and then the count of all.
CLREG_INLINE
CLREG_OF_FLOAT(Real4)
GatherControlPoint(CLREG_GLOBAL const       CLREG_OF_FLOAT(Real4) * sums,
                   CLREG_GLOBAL const int * firstBatches,
                   Extent                   cells,
                   Extent                   controlPoint)
{
  CLREG_OF_FLOAT(Real4) total = { 0, 0, 0, 0 };
  for (int place = 0; place < BatchControlPoints; ++place)
  {
    const Extent cell = { controlPoint.x - place % 4, controlPoint.y - place / 4 % 4, controlPoint.z - place / 16 };
    if (cell.x >= 0 && cell.x < cells.x && cell.y >= 0 && cell.y < cells.y && cell.z >= 0 && cell.z < cells.z)
    {
      const int index = (cell.z * cells.y + cell.y) * cells.x + cell.x;
      for (int batch = firstBatches[index]; batch < firstBatches[index + 1]; ++batch)
      {
        const CLREG_OF_FLOAT(Real4) sum = sums[(Offset)batch * BatchControlPoints + place];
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
