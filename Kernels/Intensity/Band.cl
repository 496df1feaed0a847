#include "BandMath.h"
#include "VoxelKernels.h"

__kernel void
ApplyBand(Extent size,
          int    axis,
          Extent inputSize,
          __global const int * restrict rows,
          __global const float * restrict weights,
          __global const float * restrict input,
          __global float * restrict output)
{
  AT_THIS_VOXEL(size, ApplyBandRow(voxel, axis, inputSize, rows, weights, input, output));
}
