#include "Chain.h"
#include "Indexing.h"

CLREG_INLINE float
WeightOfPlane(Support z, int plane)
{
  return plane == 0 ? z.w0 : plane == 1 ? z.w1 : plane == 2 ? z.w2 : z.w3;
}

// The same bits as ThroughChain gives, for a cubic link in 3-D. Loading the control points is what takes the time, so
// two points in one cell share that. More would cost too many registers.
CLREG_INLINE void
MoveNeighbours(const ChainLink * link, __global const float4 * controlPoints, Point * p, Point * q)
{
  const Point   a = MapPoint(&link->toGrid, p->x, p->y, p->z);
  const Point   b = MapPoint(&link->toGrid, q->x, q->y, q->z);
  const Support ax = SupportAt(a.x, link->size.x);
  const Support ay = SupportAt(a.y, link->size.y);
  const Support az = SupportAt(a.z, link->size.z);
  const Support bx = SupportAt(b.x, link->size.x);
  const Support by = SupportAt(b.y, link->size.y);
  const Support bz = SupportAt(b.z, link->size.z);
  const int     cornerOfA = az.first * link->planeStep + ay.first * link->rowStep + ax.first;
  const int     cornerOfB = bz.first * link->planeStep + by.first * link->rowStep + bx.first;
  float4        ofA = 0;
  float4        ofB = 0;
#pragma unroll 1
  for (int pass = 0; pass < (cornerOfA == cornerOfB ? 1 : 2); ++pass)
  {
    float4 sum = 0;
    ofB = 0;
#pragma unroll 1
    for (int plane = 0; plane < 4; ++plane)
    {
      __global const float4 * corner =
        controlPoints + (link->firstControlPoint + (pass == 0 ? cornerOfA : cornerOfB) + plane * link->planeStep);
      sum = fma((float4)WeightOfPlane(az, plane), ReduceGridPlane(corner, link->rowStep, ax, ay), sum);
      ofB = fma((float4)WeightOfPlane(bz, plane), ReduceGridPlane(corner, link->rowStep, bx, by), ofB);
    }
    ofA = pass == 0 ? sum : ofA;
  }
  *p = MovedBy(link, *p, ofA.x, ofA.y, ofA.z);
  *q = MovedBy(link, *q, ofB.x, ofB.y, ofB.z);
}

CLREG_INLINE void
StorePoint(__global float * field, size_t plane, size_t offset, Point p)
{
  field[offset] = p.x;
  field[offset + plane] = p.y;
  field[offset + 2 * plane] = p.z;
}

// Where the chain takes each voxel, as three planes. If all links `areCubic` in 3-D, an item takes two voxels along z.
__kernel void
MapGrid(__global const ChainLink * restrict links,
        int linkCount,
        int areCubic,
        __global const float4 * restrict controlPoints,
        PointMap last,
        Extent   size,
        __global float * restrict field)
{
  const Extent item = ThisItem();
  const Extent at = { item.x, item.y, areCubic ? 2 * item.z : item.z };
  if (IsBeyond(at, size))
  {
    return;
  }
  const size_t offset = OffsetOf(size, at.x, at.y, at.z);
  Point        p = { at.x, at.y, at.z };
  if (!areCubic)
  {
    StorePoint(field, CountOf(size), offset, ThroughChain(links, linkCount, controlPoints, &last, p));
    return;
  }
  Point q = { at.x, at.y, at.z + 1 };
  for (int n = 0; n < linkCount; ++n)
  {
    const ChainLink link = links[n];
    MoveNeighbours(&link, controlPoints, &p, &q);
  }
  StorePoint(field, CountOf(size), offset, MapPoint(&last, p.x, p.y, p.z));
  if (at.z + 1 < size.z)
  {
    StorePoint(field, CountOf(size), offset + OffsetOf(size, 0, 0, 1), MapPoint(&last, q.x, q.y, q.z));
  }
}
