// Takes a vector at each voxel to the control points, one axis at a time. Every control point gathers, so no atomics
// are needed.
#include "PlaneGather.h"

// The vector at a voxel is its weight times its three planes of `gradients`. An item walks through the cells under
// `run` control points, so that it reads a voxel once for all four that reach it.
__kernel void
GatherAlongZ(__global const float * restrict weights,
             __global const half * restrict gradients,
             int      slice,
             GridAxis axis,
             int      run,
             __global float4 * restrict output)
{
  const Extent at = ThisItem();
  const int    first = at.y * run;
  if (at.x >= slice || first >= axis.controlPoints)
  {
    return;
  }
  const size_t count = (size_t)slice * axis.voxels;
  float4       sums[4] = { (float4)0, (float4)0, (float4)0, (float4)0 };
  int          z = FirstVoxelUnder(axis, first);
  for (int oldest = first - 3; oldest < min(first + run, axis.controlPoints); ++oldest)
  {
    const int last = LastVoxelUnder(axis, oldest);
#pragma unroll 4
    for (; z <= last; ++z)
    {
      const size_t n = (size_t)z * slice + at.x;
      const float4 vector = weights[n] * (float4)(vload_half(n, gradients), vload_half(n + count, gradients),
                                                  vload_half(n + 2 * count, gradients), 0);
      CLREG_UNROLL
      for (int age = 0; age < 4; ++age)
      {
        sums[age] = fma((float4)VoxelWeight(axis, z, oldest + age), vector, sums[age]);
      }
    }
    if (oldest >= first)
    {
      output[(size_t)oldest * slice + at.x] = sums[0];
    }
    sums[0] = sums[1];
    sums[1] = sums[2];
    sums[2] = sums[3];
    sums[3] = 0;
  }
}

__kernel void
GatherInPlanes(PlaneRule rule, __global const float4 * restrict input, __global float4 * restrict output)
{
  __local float4 sums[CLREG_GATHER_CHUNK];
  GatherRows(ThisGroup(), rule, input, output, sums);
}
