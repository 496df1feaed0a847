// Takes any point through a chain. Device code only.
#include "ChainMath.h"

CLREG_INLINE Real4
Blend4(Support s, Real4 a, Real4 b, Real4 c, Real4 d)
{
  return fma((Real4)s.w3, d, fma((Real4)s.w2, c, fma((Real4)s.w1, b, s.w0 * a)));
}

CLREG_INLINE Real4
ReduceGridRow(__global const Real4 * row, Support x)
{
  return Blend4(x, row[0], row[1], row[2], row[3]);
}

CLREG_INLINE Real4
ReduceGridPlane(__global const Real4 * corner, int width, Support x, Support y)
{
  return Blend4(y, ReduceGridRow(corner, x), ReduceGridRow(corner + width, x), ReduceGridRow(corner + 2 * width, x),
                ReduceGridRow(corner + 3 * width, x));
}

// In grid spacings, at a position among the link's control points.
CLREG_INLINE Point
LinkDisplacement(const ChainLink * link, __global const Real4 * controlPoints, Point at)
{
  if (!IsWideCubic(link))
  {
    return DisplacementAt(link, controlPoints, at);
  }
  const Support x = SupportAt(at.x, link->size.x);
  const Support y = SupportAt(at.y, link->size.y);
  const Support z = SupportAt(at.z, link->size.z);
  const int     width = link->rowStep;
  const int     slice = link->planeStep;

  __global const Real4 * corner =
    controlPoints + (link->firstControlPoint + z.first * slice + y.first * width + x.first);
  Real4 d = ReduceGridPlane(corner, width, x, y);
  if (link->size.z > 1)
  {
    d = Blend4(z, d, ReduceGridPlane(corner + slice, width, x, y), ReduceGridPlane(corner + 2 * slice, width, x, y),
               ReduceGridPlane(corner + 3 * slice, width, x, y));
  }
  const Point move = { d.x, d.y, d.z };
  return move;
}

// By a displacement in grid spacings.
CLREG_INLINE Point
MovedBy(const ChainLink * link, Point p, Real dx, Real dy, Real dz)
{
  const Point move = MapPoint(&link->fromGrid, dx, dy, dz);
  const Point moved = { p.x + move.x, p.y + move.y, p.z + move.z };
  return moved;
}

CLREG_INLINE Point
ThroughLink(const ChainLink * link, __global const Real4 * controlPoints, Point p)
{
  const Point d = LinkDisplacement(link, controlPoints, MapPoint(&link->toGrid, p.x, p.y, p.z));
  return MovedBy(link, p, d.x, d.y, d.z);
}

CLREG_INLINE Point
ThroughChain(
  __global const ChainLink * links, int linkCount, __global const Real4 * controlPoints, const PointMap * last, Point p)
{
  for (int n = 0; n < linkCount; ++n)
  {
    const ChainLink link = links[n];
    p = ThroughLink(&link, controlPoints, p);
  }
  return MapPoint(last, p.x, p.y, p.z);
}
