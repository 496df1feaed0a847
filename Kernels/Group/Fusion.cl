#include "FusionMath.h"
#include "VoxelKernels.h"

__kernel void
MultiplyShifted(Extent                 size,
                Extent                 shift,
                __global const float * image,
                __global const float * atlas,
                __global float * restrict products)
{
  AT_THIS_VOXEL(size, MultiplyShiftedAt(voxel, shift, image, atlas, products));
}

__kernel void
CastVotes(Extent                 size,
          VoteRule               rule,
          __global const float * means,
          __global const float * squares,
          __global const float * atlasMeans,
          __global const float * atlasSquares,
          __global const float * products,
          __global const float * labels,
          __global VoteTally * restrict tallies)
{
  AT_THIS_VOXEL(size, VoteAt(voxel, rule, means, squares, atlasMeans, atlasSquares, products, labels, tallies));
}

__kernel void
ElectLabels(Extent size, __global const VoteTally * restrict tallies, __global float * restrict labels)
{
  AT_THIS_VOXEL(size, ElectAt(voxel, tallies, labels));
}
