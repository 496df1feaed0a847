// Takes a vector at each voxel to the control points, one axis at a time. Every control point gathers, so no atomics
// are needed.
#include "Indexing.h"
#include "SplineMath.h"

// The vector at a voxel is its weight times its three planes of `gradients`.
__kernel void
GatherAlongZ(__global const float * restrict weights,
             __global const float * restrict gradients,
             int      slice,
             GridAxis axis,
             __global float4 * restrict output)
{
  const Extent at = ThisItem();
  if (at.x >= slice || at.y >= axis.controlPoints)
  {
    return;
  }
  const size_t count = (size_t)slice * axis.voxels;
  const int    last = LastVoxelUnder(axis, at.y);
  float4       sum = 0;
#pragma unroll 4
  for (int z = FirstVoxelUnder(axis, at.y); z <= last; ++z)
  {
    const int n = z * slice + at.x;
    sum += VoxelWeight(axis, z, at.y) * weights[n] *
           (float4)(gradients[n], gradients[n + count], gradients[n + 2 * count], 0);
  }
  output[(size_t)at.y * slice + at.x] = sum;
}

// Along the middle axis of inner x axis.voxels x outer vectors.
__kernel void
GatherAlongAxis(
  __global const float4 * restrict input, int inner, GridAxis axis, int outer, __global float4 * restrict output)
{
  const int n = get_global_id(0);
  const int line = n / inner;
  const int controlPoint = line % axis.controlPoints;
  const int layer = line / axis.controlPoints;
  if (layer >= outer)
  {
    return;
  }
  input += layer * axis.voxels * inner + n % inner;
  const int last = LastVoxelUnder(axis, controlPoint);
  float4    sum = 0;
#pragma unroll 4
  for (int voxel = FirstVoxelUnder(axis, controlPoint); voxel <= last; ++voxel)
  {
    sum += VoxelWeight(axis, voxel, controlPoint) * input[voxel * inner];
  }
  output[n] = sum;
}
