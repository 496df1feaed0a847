#include "Indexing.h"
#include "Interpolation.h"
#include "KnotMath.h"

// An item for each control point, those of the rim too. The knots have moved by `before`, if that is given.
__kernel void
MoveKnots(KnotStep step,
          __global const float * restrict field,
          __global const float * restrict before,
          __global float * restrict moves)
{
  const int         n = 4 * get_global_id(0);
  const ControlGrid all = { step.knots.padded, step.knots.padded };
  const Extent      point = FreePointOf(all, n);
  const Extent      rim = RimOf(step.knots);
  const Extent      at = { point.x - rim.x, point.y - rim.y, point.z - rim.z };
  if (point.z >= all.free.z)
  {
    return;
  }
  if (at.x < 0 || at.y < 0 || at.z < 0 || IsBeyond(at, step.knots.free))
  {
    vstore4((float4)0, 0, moves + n);
    return;
  }
  const Point inField = KnotInField(&step, at, before ? before + n : before);
  const Cell  cell = CellAt(WholeBox(step.padded), inField);
  float       along[3];
  for (int axis = 0; axis < 3; ++axis)
  {
    along[axis] = Trilinear(CornersOf(field + axis * CountOf(step.padded), cell), cell.fraction.x, cell.fraction.y,
                            cell.fraction.z);
  }
  const Point held = { along[0], along[1], along[2] };
  StoreKnotMove(&step, at, inField, held, before ? before[n + 3] : 1, moves + n);
}
