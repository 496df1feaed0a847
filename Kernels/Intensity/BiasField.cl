#include "BiasFieldMath.h"
#include "VoxelKernels.h"
#include "WideCounts.h"

__kernel void
SurveyBiasedVoxels(Extent                 size,
                   int                    span,
                   __global float *       parts,
                   __global const float * logs,
                   __global const float * weights,
                   __global const int *   before,
                   __global const float * earlier,
                   __global const float * bias)
{
  SUM_OVER_VOXELS(size, span, parts, SurveyBiasedVoxel(voxel, logs, weights, before, earlier, bias));
}

__kernel void
CountBiasVotes(int                    count,
               int                    span,
               BiasBins               bins,
               __global const float * logs,
               __global const float * weights,
               __global const float * bias,
               __global uint *        cells)
{
  __local uint shared[MostBiasBins];
  FOR_EACH_IN_GROUP(bin, bins.count)
  {
    shared[bin] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int first = ThisGroup().x * span;
  FOR_EACH_IN_GROUP(step, min(span, count - first))
  {
    float     t;
    const int bin = BiasBinOf(bins, logs[first + step] - bias[first + step], &t);
    if (bin >= 0 && weights[first + step] > 0)
    {
      atomic_add(shared + bin, (1U << BiasVoteBits) - UpperBiasVote(t));
      atomic_add(shared + bin + 1, UpperBiasVote(t));
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(bin, bins.count)
  {
    AddToCell(cells, bin, shared[bin]);
  }
}

__kernel void
FindBiasResiduals(Extent                 size,
                  BiasBins               bins,
                  __global const float * expected,
                  __global const float * logs,
                  __global const float * weights,
                  __global const float * bias,
                  __global float *       residuals)
{
  AT_THIS_VOXEL(size, FindBiasResidual(voxel, bins, expected, logs, weights, bias, residuals));
}
