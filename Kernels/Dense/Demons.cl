#include "DemonsMath.h"
#include "VoxelKernels.h"

__kernel void
WarpDemons(Extent     size,
           DemonsWarp warp,
           __global const float * restrict moving,
           __global const float4 * restrict field,
           __global float * restrict warped)
{
  AT_THIS_VOXEL(size, WarpDemon(voxel, warp, moving, field, warped));
}

__kernel void
PushDemons(Extent           size,
           int              span,
           __global float * parts,
           DemonsWarp       warp,
           DemonsForce      force,
           __global const float * restrict fixed,
           __global const float * restrict moving,
           __global const float * restrict warped,
           __global const float4 * restrict field,
           __global float4 * restrict update)
{
  SUM_OVER_VOXELS(size, span, parts, PushDemon(voxel, warp, force, fixed, moving, warped, field, update));
}
