// The values of the penalties whose gradients ControlPointStep.cl adds.
#include "ConsistencyMath.h"
#include "DiffusionMath.h"
#include "StrainMath.h"
#include "VoxelKernels.h"

__kernel void
SumDiffusion(Extent size, int span, __global float * parts, DiffusionRule rule, __global const float * link)
{
  SUM_OVER_VOXELS(size, span, parts, DiffusionAt(voxel, rule, link));
}

__kernel void
SumStrain(Extent                 size,
          int                    span,
          __global float *       parts,
          StrainRule             rule,
          __global const float * settled,
          __global const float * link)
{
  SUM_OVER_VOXELS(size, span, parts, StrainAt(voxel, rule, settled, link));
}

__kernel void
SumConsistency(Extent                 size,
               int                    span,
               __global float *       parts,
               ConsistencyRule        rule,
               __global const float * roundTrip,
               __global const float * link)
{
  SUM_OVER_VOXELS(size, span, parts, ConsistencyAt(voxel, rule, roundTrip, link));
}
