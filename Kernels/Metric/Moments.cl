#include "Indexing.h"
#include "MomentMath.h"

#define MOST_ITEMS 256 // In a group.

// Leaves the group's totals in each item's `sums`.
CLREG_INLINE void
SumOverGroup(float * sums, __local float * shared)
{
  const int item = get_local_id(0);
  for (int moment = 0; moment < CLREG_MOMENTS; ++moment)
  {
    shared[moment * MOST_ITEMS + item] = sums[moment];
  }
  for (int distance = get_local_size(0) / 2; distance > 0; distance /= 2)
  {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int moment = 0; moment < CLREG_MOMENTS && item < distance; ++moment)
    {
      shared[moment * MOST_ITEMS + item] += shared[moment * MOST_ITEMS + item + distance];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int moment = 0; moment < CLREG_MOMENTS; ++moment)
  {
    sums[moment] = shared[moment * MOST_ITEMS];
  }
}

__kernel void
SumBlocks(__global const float * fixed, __global const float * warped, int count, __global float * partials)
{
  __local float shared[CLREG_MOMENTS * MOST_ITEMS];
  const int     block = ThisGroup().x;
  const int     first = block * CLREG_MOMENT_BLOCK;
  float         sums[CLREG_MOMENTS] = { 0 };
  FOR_EACH_IN_GROUP(step, min(CLREG_MOMENT_BLOCK, count - first))
  {
    CLREG_UNROLL
    for (int moment = 0; moment < CLREG_MOMENTS; ++moment)
    {
      sums[moment] += MomentTerm(moment, fixed[first + step], warped[first + step]);
    }
  }
  SumOverGroup(sums, shared);
  for (int moment = 0; moment < CLREG_MOMENTS && get_local_id(0) == 0; ++moment)
  {
    partials[block * CLREG_MOMENTS + moment] = sums[moment];
  }
}

__kernel void
FitBlocks(__global const float * partials, int blocks, MomentRule rule, __global MomentFit * fit)
{
  __local float shared[CLREG_MOMENTS * MOST_ITEMS];
  float         sums[CLREG_MOMENTS] = { 0 };
  FOR_EACH_IN_GROUP(block, blocks)
  {
    for (int moment = 0; moment < CLREG_MOMENTS; ++moment)
    {
      sums[moment] += partials[block * CLREG_MOMENTS + moment];
    }
  }
  SumOverGroup(sums, shared);
  if (get_local_id(0) == 0)
  {
    *fit = FitMoments(rule, sums);
  }
}

__kernel void
ApplyFit(__global const float * fixed, __global float * warped, int count, __global const MomentFit * fit)
{
  const int n = get_global_id(0);
  if (n < count)
  {
    warped[n] = CorrelationDerivative(fit->derivative, fixed[n], warped[n]);
  }
}
