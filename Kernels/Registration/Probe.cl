#include "ProbeMath.h"
#include "VoxelKernels.h"

#define MOST_ITEMS 256 // In a group.

__kernel void
MaskBlocks(Extent size, Extent blocks, int keepsHeldOut, __global const float * mask, __global float * restrict kept)
{
  AT_THIS_VOXEL(size, MaskBlocksAt(voxel, blocks, keepsHeldOut, mask, kept));
}

// A group's x is its block of probes, and its y is its side. `probes` may be null.
__kernel void
SumEdges(ProbeRule              rule,
         __global const float * fixed,
         __global const float * warped,
         __global const float * fixedMask,
         __global const float * warpedMask,
         int                    blocks,
         __global float *       partials,
         __global Probe *       probes)
{
  __local float      shared[MOST_ITEMS * CLREG_EDGE_SUMS];
  const ProbedImages images = { fixed, warped, fixedMask, warpedMask };
  const Extent       group = ThisGroup();
  const int          first = group.x * CLREG_PROBES_PER_BLOCK;
  float              sums[CLREG_EDGE_SUMS] = { 0 };
  FOR_EACH_IN_GROUP(n, min(CLREG_PROBES_PER_BLOCK, rule.count - first))
  {
    const Probe probe = ProbeAt(&rule, &images, first + n, 0);
    AddEdges(probe, group.y > 0 ? ProbeAt(&rule, &images, first + n, group.y) : probe, sums);
    if (probes)
    {
      probes[first + n] = probe;
    }
  }
  CLREG_UNROLL
  for (int entry = 0; entry < CLREG_EDGE_SUMS; ++entry)
  {
    shared[get_local_id(0) * CLREG_EDGE_SUMS + entry] = sums[entry];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(entry, CLREG_EDGE_SUMS)
  {
    float sum = 0;
    for (int item = 0; item < (int)get_local_size(0); ++item)
    {
      sum += shared[item * CLREG_EDGE_SUMS + entry];
    }
    partials[(group.y * blocks + group.x) * CLREG_EDGE_SUMS + entry] = sum;
  }
}
