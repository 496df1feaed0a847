#include "Chain.h"
#include "Indexing.h"

#define DEPTH 2 // ItemDepth in MapGrid.cxx. More would cost too many registers.

// The same bits as LinkDisplacement gives, for a cubic link in 3-D. Loading the control points is what takes the time,
// so points in one cell share that.
CLREG_INLINE void
MoveNeighbours(const ChainLink * link, __global const float4 * controlPoints, Point * points)
{
  Support x[DEPTH], y[DEPTH], z[DEPTH];
  int     corners[DEPTH]; // -1 once a point has moved.
  CLREG_UNROLL
  for (int n = 0; n < DEPTH; ++n)
  {
    const Point at = MapPoint(&link->toGrid, points[n].x, points[n].y, points[n].z);
    x[n] = SupportAt(at.x, link->size.x);
    y[n] = SupportAt(at.y, link->size.y);
    z[n] = SupportAt(at.z, link->size.z);
    corners[n] = link->firstControlPoint + z[n].first * link->planeStep + y[n].first * link->rowStep + x[n].first;
  }
  for (int corner = corners[0]; corner >= 0;)
  {
    float4 sums[DEPTH] = { 0 };
#pragma unroll 1
    for (int plane = 0; plane < 4; ++plane)
    {
      CLREG_UNROLL
      for (int n = 0; n < DEPTH; ++n)
      {
        const float weight = plane == 0 ? z[n].w0 : plane == 1 ? z[n].w1 : plane == 2 ? z[n].w2 : z[n].w3;
        sums[n] =
          fma((float4)weight,
              ReduceGridPlane(controlPoints + (corner + plane * link->planeStep), link->rowStep, x[n], y[n]), sums[n]);
      }
    }
    int next = -1;
    CLREG_UNROLL
    for (int n = 0; n < DEPTH; ++n)
    {
      if (corners[n] == corner)
      {
        const Point move = MapPoint(&link->fromGrid, sums[n].x, sums[n].y, sums[n].z);
        points[n].x += move.x;
        points[n].y += move.y;
        points[n].z += move.z;
        corners[n] = -1;
      }
      next = max(next, corners[n]);
    }
    corner = next;
  }
}

// Where the chain takes each voxel, as three planes. If all links `areCubic` in 3-D, an item takes DEPTH voxels along
// z.
__kernel void
MapGrid(__global const ChainLink * restrict links,
        int linkCount,
        int areCubic,
        __global const float4 * restrict controlPoints,
        PointMap last,
        Extent   size,
        __global float * restrict field)
{
  const int    depth = areCubic ? DEPTH : 1;
  const Extent item = ThisItem();
  const Extent at = { item.x, item.y, item.z * depth };
  if (IsBeyond(at, size))
  {
    return;
  }
  Point points[DEPTH];
  CLREG_UNROLL
  for (int n = 0; n < DEPTH; ++n)
  {
    const Point voxel = { at.x, at.y, min(at.z + n, size.z - 1) };
    points[n] = voxel;
  }
  for (int n = 0; n < linkCount; ++n)
  {
    const ChainLink link = links[n];
    if (areCubic)
    {
      MoveNeighbours(&link, controlPoints, points);
    }
    else
    {
      points[0] = ThroughLink(&link, controlPoints, points[0]);
    }
  }
  CLREG_UNROLL
  for (int n = 0; n < DEPTH; ++n)
  {
    if (n < depth && at.z + n < size.z)
    {
      const Point  mapped = MapPoint(&last, points[n].x, points[n].y, points[n].z);
      const size_t offset = OffsetOf(size, at.x, at.y, at.z + n);
      field[offset] = mapped.x;
      field[offset + CountOf(size)] = mapped.y;
      field[offset + 2 * CountOf(size)] = mapped.z;
    }
  }
}
