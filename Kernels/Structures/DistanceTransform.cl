#include "DistanceTransformMath.h"
#include "VoxelKernels.h"

__kernel void
MarkSites(Extent size, __global const int * offsets, __global float * restrict values)
{
  AT_THIS_VOXEL(size, MarkSiteAt(voxel, offsets, values));
}

__kernel void
SweepAlongY(Extent size, int length, float spacing, __global float * restrict values)
{
  AT_THIS_VOXEL(size, SweepAlongYAt(voxel, length, spacing, values));
}

__kernel void
LowerEnvelopeAlongZ(Extent                 size,
                    int                    length,
                    float                  spacing,
                    __global const float * values,
                    __global int * restrict stack,
                    __global float * restrict envelope)
{
  AT_THIS_VOXEL(size, LowerEnvelopeAlongZAt(voxel, length, spacing, values, stack, envelope));
}

__kernel void
SearchAlongX(Extent                 size,
             int                    length,
             float                  spacing,
             __global const int *   offsets,
             __global const float * envelope,
             __global float * restrict distances)
{
  AT_THIS_VOXEL(size, SearchAlongXAt(voxel, length, spacing, offsets, envelope, distances));
}
