#include "GridMetricMath.h"
#include "VoxelKernels.h"

__kernel void
ListVoxels(Extent                 size,
           ParzenBins             bins,
           __global const float * fixed,
           __global const float * fixedMask,
           __global const float * movingMask,
           __global float4 *      samples)
{
  AT_THIS_VOXEL(size, ListVoxel(voxel, bins, fixed, fixedMask, movingMask, samples));
}
