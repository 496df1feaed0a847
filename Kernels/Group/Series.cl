#include "SeriesMath.h"
#include "VoxelKernels.h"

__kernel void
MatchRuns(Extent items,
          Extent size,
          Extent margins,
          int    count,
          __global const EdgeSample * restrict samples,
          __global const float * restrict stack,
          __global const StackedVolume * restrict volumes,
          __global float * restrict partials)
{
  AT_THIS_VOXEL(items, MatchRun(voxel, size, margins, count, samples, stack, volumes, partials));
}

__kernel void
AddAllRuns(Extent items, int runs, __global const float * restrict partials, __global float * restrict sums)
{
  AT_THIS_VOXEL(items, AddRuns(voxel, runs, partials, sums));
}

__kernel void
AddStack(Extent items,
         Extent size,
         int    count,
         __global const float * restrict stack,
         __global const StackedVolume * restrict volumes,
         __global float * restrict sums,
         __global float * restrict counts)
{
  AT_THIS_VOXEL(items, AddStackAt(voxel, size, count, stack, volumes, sums, counts));
}
