// How far a chain, or its inverse, moves each voxel of a region. The chain leads from the grid's indices back to them.
#include "Chain.h"
#include "Indexing.h"
#include "InverseMath.h"

#define DISPLACEMENT_PARAMETERS                                                                         \
  __global const ChainLink *links, int linkCount, __global const Real4 *controlPoints, PointMap linear, \
    PointMap toWorld, Extent start, Extent size

CLREG_INLINE Point
VoxelOf(Extent start, Extent at)
{
  const Point voxel = { start.x + at.x, start.y + at.y, start.z + at.z };
  return voxel;
}

CLREG_INLINE Point
MoveBetween(const PointMap * toWorld, Point from, Point to)
{
  return MapPoint(toWorld, to.x - from.x, to.y - from.y, to.z - from.z);
}

CLREG_INLINE void
Store(Point move, __global OUTPUT * field, int components, Extent size, Extent at)
{
  __global OUTPUT * vector = field + OffsetOf(size, at.x, at.y, at.z) * components;
  vector[0] = move.x;
  if (components > 1)
  {
    vector[1] = move.y;
  }
  if (components > 2)
  {
    vector[2] = move.z;
  }
}

__kernel void
Displacements(DISPLACEMENT_PARAMETERS, __global OUTPUT * field, int components)
{
  const Extent at = ThisItem();
  if (!IsBeyond(at, size))
  {
    const Point voxel = VoxelOf(start, at);
    Store(MoveBetween(&toWorld, voxel, ThroughChain(links, linkCount, controlPoints, &linear, voxel)), field,
          components, size, at);
  }
}

// `linear` is the inverse of the chain's last map.
__kernel void
InverseDisplacements(DISPLACEMENT_PARAMETERS, __global OUTPUT * field, int components, __global uint * unreached)
{
  const Extent at = ThisItem();
  if (IsBeyond(at, size))
  {
    return;
  }
  const Point voxel = VoxelOf(start, at);
  Point       p = MapPoint(&linear, voxel.x, voxel.y, voxel.z);
  int         isReached = 1;
  for (int n = linkCount - 1; n >= 0; --n)
  {
    const ChainLink link = links[n];
    Search          search;
    StartSearch(&search, MapPoint(&link.toGrid, p.x, p.y, p.z));
    while (Advance(&search, LinkDisplacement(&link, controlPoints, ProbeOf(&search, &link))))
    {
    }
    isReached &= Conclude(&search, &link, &p);
  }
  Store(MoveBetween(&toWorld, voxel, p), field, components, size, at);
  if (!isReached)
  {
    atomic_inc(unreached);
  }
}

// Floats that are not negative order as their bits do.
__kernel void
LargestSquaredMove(DISPLACEMENT_PARAMETERS, __global uint * largest)
{
  __local uint ofGroup;
  const int    leads = (get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0;
  if (leads)
  {
    ofGroup = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const Extent at = ThisItem();
  if (!IsBeyond(at, size))
  {
    const Point voxel = VoxelOf(start, at);
    const Point move = MoveBetween(&toWorld, voxel, ThroughChain(links, linkCount, controlPoints, &linear, voxel));
    atomic_max(&ofGroup, as_uint((float)Dot(move, move)));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (leads)
  {
    atomic_max(largest, ofGroup);
  }
}

// Points anywhere, as three Reals each, in place.
__kernel void
MovePoints(__global const ChainLink * links,
           int                        linkCount,
           __global const Real4 *     controlPoints,
           PointMap                   last,
           int                        count,
           __global Real *            points)
{
  const int n = ThisItem().x;
  if (n < count)
  {
    __global Real * own = points + 3 * (size_t)n;
    const Point     from = { own[0], own[1], own[2] };
    const Point     to = ThroughChain(links, linkCount, controlPoints, &last, from);
    own[0] = to.x;
    own[1] = to.y;
    own[2] = to.z;
  }
}
