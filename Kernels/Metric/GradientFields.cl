#include "GradientFieldMath.h"
#include "VoxelKernels.h"

#define MOST_ITEMS 256 // In a group.

__kernel void
MarkLeftOut(Extent size, __global const float * image, __global const float * mask, __global float * restrict marked)
{
  AT_THIS_VOXEL(size, MarkLeftOutAt(voxel, image, mask, marked));
}

__kernel void
SumGradientLengths(
  Extent size, int span, __global float * parts, GradientRule rule, Lattice lattice, __global const float * image)
{
  SUM_OVER_VOXELS(size, span, parts, GradientLengthAt(voxel, rule, lattice, image));
}

__kernel void
DrawNormals(Extent                 size,
            GradientRule           rule,
            Lattice                lattice,
            PointMap               toFrame,
            __global const float * image,
            __global float * restrict normals)
{
  AT_THIS_VOXEL(size, DrawNormalAt(voxel, rule, lattice, toFrame, image, normals));
}

// A group's x is its block of samples, and its y is its map.
__kernel void
SumMatches(GradientRule              rule,
           __global const float *    samples,
           __global const float *    normals,
           int                       count,
           __global const float *    moving,
           __global const PointMap * maps,
           float                     scale,
           __global float *          partials,
           __global float *          scores)
{
  __local float   shared[MOST_ITEMS * CLREG_MATCH_SUMS];
  const Extent    group = ThisGroup();
  const PointMap  map = maps[group.y];
  const NormalMap turn = NormalMapOf(&map, &rule);
  const int       first = group.x * CLREG_SAMPLES_PER_BLOCK;
  float           sums[CLREG_MATCH_SUMS] = { 0 };
  FOR_EACH_IN_GROUP(n, min(CLREG_SAMPLES_PER_BLOCK, count - first))
  {
    MatchNormals(&rule, 3, &map, &turn, samples + first + n, normals + first + n, count, moving, sums, 1);
  }
  CLREG_UNROLL
  for (int entry = 0; entry < CLREG_MATCH_SUMS; ++entry)
  {
    shared[get_local_id(0) * CLREG_MATCH_SUMS + entry] = sums[entry];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int block = group.y * ((count + CLREG_SAMPLES_PER_BLOCK - 1) / CLREG_SAMPLES_PER_BLOCK) + group.x;
  FOR_EACH_IN_GROUP(entry, CLREG_MATCH_SUMS)
  {
    float sum = 0;
    for (int item = 0; item < (int)get_local_size(0); ++item)
    {
      sum += shared[item * CLREG_MATCH_SUMS + entry];
    }
    if (entry < 12)
    {
      partials[12 * block + entry] = scale * sum;
    }
    else
    {
      scores[2 * block + entry - 12] = sum;
    }
  }
}
