#include "VectorFieldMath.h"
#include "VoxelKernels.h"

__kernel void
ComposeVectors(Extent                  size,
               float                   ofFirst,
               __global const float4 * first,
               float                   ofSecond,
               __global const float4 * second,
               int                     extends,
               __global float4 * restrict composed)
{
  AT_THIS_VOXEL(size, ComposeVector(voxel, ofFirst, first, ofSecond, second, extends, composed));
}

__kernel void
MixVectors(Extent                  size,
           PointMap                ofFirst,
           __global const float4 * first,
           float                   ofSecond,
           __global const float4 * second,
           FieldRim                rim,
           __global float4 * restrict mixed)
{
  AT_THIS_VOXEL(size, MixVector(voxel, ofFirst, first, ofSecond, second, rim, mixed));
}

__kernel void
MeasureVectors(Extent size, int span, __global float * parts, PointMap map, __global const float4 * field)
{
  SUM_OVER_VOXELS(size, span, parts, MeasureVector(voxel, map, field));
}

__kernel void
CorrectInverseVectors(Extent                  size,
                      InverseCorrection       correction,
                      __global const float4 * errors,
                      __global float4 *       inverse)
{
  AT_THIS_VOXEL(size, CorrectInverseVector(voxel, correction, errors, inverse));
}

__kernel void
RefineInverseVectors(Extent            size,
                     int               span,
                     __global float *  parts,
                     InverseCorrection correction,
                     PointMap          toSpacings,
                     __global const float4 * restrict field,
                     __global float4 * restrict errors,
                     __global float4 * restrict inverse)
{
  SUM_OVER_VOXELS(size, span, parts, RefineInverseVector(voxel, correction, toSpacings, field, errors, inverse));
}
