// A knot's move, as Knots.h lays it out.
#ifndef clregKnotMath_h
#define clregKnotMath_h

#include "ControlGridMath.h"
#include "InterpolationMath.h"

CLREG_NAMESPACE_BEGIN

CLREG_STRUCT(KnotStep)
{
  ControlGrid knots;
  Extent      padded; // The field's size.
  CLREG_OF_FLOAT(PointMap) toField;
  CLREG_OF_FLOAT(PointMap) toKnots; // From what the field holds.
};

CLREG_INLINE
CLREG_OF_FLOAT(Point) KnotInField(const KnotStep * step, Extent at, CLREG_GLOBAL const float * before)
{
  return before ? MapPoint(&step->toField, (float)at.x + before[0], (float)at.y + before[1], (float)at.z + before[2])
                : MapPoint(&step->toField, (float)at.x, (float)at.y, (float)at.z);
}

CLREG_INLINE void
StoreKnotMove(const KnotStep * step,
              Extent           at,
              CLREG_OF_FLOAT(Point) inField,
              CLREG_OF_FLOAT(Point) held,
              float                stayed,
              CLREG_GLOBAL float * move)
{
  const CLREG_OF_FLOAT(Point) p = MapPoint(&step->toKnots, held.x, held.y, held.z);
  move[0] = p.x - (float)at.x;
  move[1] = p.y - (float)at.y;
  move[2] = p.z - (float)at.z;
  move[3] = (float)IsInside(WholeBox(step->padded), inField.x, inField.y, inField.z) * stayed;
}

CLREG_NAMESPACE_END
#endif
