#include "Indexing.h"
#include "VolumeMath.h"

__kernel void
FindVolumeFactors(__global const float * restrict places, Extent size, __global float * restrict factors)
{
  const Extent at = ThisItem();
  if (!IsBeyond(at, size))
  {
    const size_t n = OffsetOf(size, at.x, at.y, at.z);
    factors[n] = VolumeFactor(places + n, CountOf(size), VoxelNeighboursOf(size, at));
  }
}
