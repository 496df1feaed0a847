// Takes any point through a chain. Device code only.
#include "ChainMath.h"

CLREG_INLINE Real4
Blend4(KnotSupport s, Real4 a, Real4 b, Real4 c, Real4 d)
{
  return fma((Real4)s.w3, d, fma((Real4)s.w2, c, fma((Real4)s.w1, b, s.w0 * a)));
}

CLREG_INLINE Real4
ReduceKnotRow(__global const Real4 * row, KnotSupport x)
{
  return Blend4(x, row[0], row[1], row[2], row[3]);
}

CLREG_INLINE Real4
ReduceKnotPlane(__global const Real4 * corner, int width, KnotSupport x, KnotSupport y)
{
  return Blend4(y, ReduceKnotRow(corner, x), ReduceKnotRow(corner + width, x), ReduceKnotRow(corner + 2 * width, x),
                ReduceKnotRow(corner + 3 * width, x));
}

// In knot spacings, at a position among the stage's knots.
CLREG_INLINE Point
StageDisplacement(const ChainStage * stage, __global const Real4 * knots, Point at)
{
  if (!IsWideCubic(stage))
  {
    return DisplacementAt(stage, knots, at);
  }
  const KnotSupport x = SupportAt(at.x, stage->size.x);
  const KnotSupport y = SupportAt(at.y, stage->size.y);
  const KnotSupport z = SupportAt(at.z, stage->size.z);
  const int         width = stage->rowStep;
  const int         slice = stage->planeStep;

  __global const Real4 * corner = knots + (stage->firstKnot + z.first * slice + y.first * width + x.first);
  Real4                  d = ReduceKnotPlane(corner, width, x, y);
  if (stage->size.z > 1)
  {
    d = Blend4(z, d, ReduceKnotPlane(corner + slice, width, x, y), ReduceKnotPlane(corner + 2 * slice, width, x, y),
               ReduceKnotPlane(corner + 3 * slice, width, x, y));
  }
  const Point move = { d.x, d.y, d.z };
  return move;
}

CLREG_INLINE Point
ThroughChain(
  __global const ChainStage * stages, int stageCount, __global const Real4 * knots, const PointMap * last, Point p)
{
  for (int n = 0; n < stageCount; ++n)
  {
    const ChainStage stage = stages[n];
    const Point      d = StageDisplacement(&stage, knots, MapPoint(&stage.toKnots, p.x, p.y, p.z));
    const Point      move = MapPoint(&stage.fromKnots, d.x, d.y, d.z);
    p.x += move.x;
    p.y += move.y;
    p.z += move.z;
  }
  return MapPoint(last, p.x, p.y, p.z);
}
