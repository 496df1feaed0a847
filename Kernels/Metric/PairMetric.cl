#include "Chain.h"
#include "Indexing.h"
#include "PairMetricMath.h"
#include "WideCounts.h"

#define MOST_ITEMS 256         // In a group.
#define MOST_SHARED_CELLS 4096 // Of a joint histogram in local memory.

// Samples from `movedCount` on skip the chain's links.
__kernel void
SeeMoving(__global const float4 * restrict samples,
          int                        count,
          int                        movedCount,
          __global const ChainLink * links,
          int                        linkCount,
          __global const float4 * restrict controlPoints,
          PointMap last,
          __global const float * restrict image,
          __global const float4 * restrict withGradients,
          __global const float * restrict mask,
          MovingLayout layout,
          int          needsGradient,
          __global float4 * restrict seen)
{
  const int n = get_global_id(0);
  if (n < count)
  {
    const float4 sample = samples[n];
    const Point  p = { sample.x, sample.y, sample.z };
    seen[n] = SeenAt(image, withGradients, mask, &layout, needsGradient,
                     ThroughChain(links, n < movedCount ? linkCount : 0, controlPoints, &last, p));
  }
}

__kernel void
CountParzenVotes(__global const float4 * restrict samples,
                 __global const float4 * restrict seen,
                 int             count,
                 int             span,
                 ParzenBins      bins,
                 __global uint * cells)
{
  __local uint shared[MOST_SHARED_CELLS];
  const int    sharedCount = bins.count * bins.count <= MOST_SHARED_CELLS ? bins.count * bins.count : 0;
  FOR_EACH_IN_GROUP(cell, sharedCount)
  {
    shared[cell] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const int first = ThisGroup().x * span;
  FOR_EACH_IN_GROUP(step, min(span, count - first))
  {
    float     t;
    const int cell = ParzenCell(bins, samples[first + step].w, seen[first + step].w, &t);
    uint      votes[4];
    ParzenVotes(t, votes);
    CLREG_UNROLL
    for (int n = 0; n < 4; ++n)
    {
      if (cell >= 0 && sharedCount > 0)
      {
        atomic_add(shared + cell + n, votes[n]);
      }
      else if (cell >= 0)
      {
        AddToCell(cells, cell + n, votes[n]);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(cell, sharedCount)
  {
    AddToCell(cells, cell, shared[cell]);
  }
}

__kernel void
WeighGradients(__global const float4 * restrict samples,
               __global float4 * restrict seen,
               int          count,
               LinearWeight linear,
               ParzenBins   bins,
               __global const float * restrict ratios)
{
  const int n = get_global_id(0);
  if (n < count)
  {
    seen[n] = PullOf(samples[n].w, seen[n], linear, bins, ratios);
  }
}

// A group writes the four rows of its samples' sum.
__kernel void
SumProducts(__global const float4 * restrict samples,
            __global const float4 * restrict seen,
            int   count,
            Point pivot,
            int   forMoments,
            __global float4 * restrict sums)
{
  __local float4 shared[4][MOST_ITEMS];
  const int      item = get_local_id(0);
  const int      first = ThisGroup().x * SamplesPerGroup;
  float4         rows[4] = { (float4)0, (float4)0, (float4)0, (float4)0 };
  FOR_EACH_IN_GROUP(step, min((int)SamplesPerGroup, count - first))
  {
    float4 left;
    float4 right;
    FactorsOf(samples[first + step], seen[first + step], pivot, forMoments, &left, &right);
    rows[0] += left.x * right;
    rows[1] += left.y * right;
    rows[2] += left.z * right;
    rows[3] += left.w * right;
  }
  CLREG_UNROLL
  for (int row = 0; row < 4; ++row)
  {
    shared[row][item] = rows[row];
  }
  for (int distance = get_local_size(0) / 2; distance > 0; distance /= 2)
  {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int row = 0; row < 4 && item < distance; ++row)
    {
      shared[row][item] += shared[row][item + distance];
    }
  }
  for (int row = 0; row < 4 && item == 0; ++row)
  {
    sums[4 * ThisGroup().x + row] = shared[row][0];
  }
}
