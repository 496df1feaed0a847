#include "Chain.h"
#include "Indexing.h"

// Where the chain takes each voxel, as three planes.
__kernel void
MapGrid(__global const ChainLink * links,
        int                        linkCount,
        __global const Real4 *     controlPoints,
        PointMap                   last,
        Extent                     size,
        __global float *           field)
{
  const Extent at = ThisItem();
  if (IsBeyond(at, size))
  {
    return;
  }
  const Point  voxel = { at.x, at.y, at.z };
  const Point  mapped = ThroughChain(links, linkCount, controlPoints, &last, voxel);
  const size_t offset = OffsetOf(size, at.x, at.y, at.z);
  field[offset] = mapped.x;
  field[offset + CountOf(size)] = mapped.y;
  field[offset + 2 * CountOf(size)] = mapped.z;
}
