#include "NeighborhoodMath.h"
#include "VoxelKernels.h"

__kernel void
SpreadSamples(
  Extent list, Extent size, __global const float4 * samples, __global const float4 * seen, __global float4 * means)
{
  AT_THIS_VOXEL(list, SpreadSample(voxel, size, samples, seen, means));
}

__kernel void
PoolWindows(Extent size,
            int    axis,
            int    radius,
            __global const float4 * restrict means,
            __global const float4 * restrict sums,
            __global float4 * restrict pooledMeans,
            __global float4 * restrict pooledSums)
{
  AT_THIS_VOXEL(size, PoolWindow(voxel, axis, radius, means, sums, pooledMeans, pooledSums));
}

__kernel void
PullByWindows(Extent           list,
              int              span,
              __global float * parts,
              Extent           size,
              int              radius,
              float            epsilon,
              __global const float4 * restrict means,
              __global const float4 * restrict sums,
              __global const float *  repeats,
              __global const float4 * samples,
              __global float4 *       seen)
{
  SUM_OVER_VOXELS(list, span, parts, PullByWindow(voxel, size, radius, epsilon, means, sums, repeats, samples, seen));
}
