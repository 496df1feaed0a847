#include "Indexing.h"
#include "Interpolation.h"
#include "KnotMath.h"

__kernel void
MoveKnots(KnotStep step, __global const float * restrict field, __global float * restrict moves)
{
  const Extent at = FreePointOf(step.knots, 4 * get_global_id(0));
  if (at.z >= step.knots.free.z)
  {
    return;
  }
  moves += PaddedOffset(step.knots, at);
  const Point inField = KnotInField(&step, at, moves);
  const Cell  cell = CellAt(WholeBox(step.padded), inField);
  float       along[3];
  for (int axis = 0; axis < 3; ++axis)
  {
    along[axis] = Trilinear(CornersOf(field + axis * CountOf(step.padded), cell), cell.fraction.x, cell.fraction.y,
                            cell.fraction.z);
  }
  const Point held = { along[0], along[1], along[2] };
  StoreKnotMove(&step, at, inField, held, moves);
}
