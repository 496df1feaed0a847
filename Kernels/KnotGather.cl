#include "Indexing.h"
#include "KnotGatherMath.h"

// `firstPoints` has each batch's first point, and then the count of all. An item takes one knot of one batch.
__kernel void
SumBatches(__global const float4 * restrict fractions,
           __global const float4 * restrict vectors,
           __global const int * restrict firstPoints,
           int    batchCount,
           Extent knots,
           int    order,
           __global float4 * restrict sums)
{
  const int batch = get_global_id(0) / BatchKnots;
  const int place = get_global_id(0) % BatchKnots;
  if (batch >= batchCount)
  {
    return;
  }
  float4    sum = 0;
  const int end = firstPoints[batch + 1];
  for (int n = firstPoints[batch]; n < end; ++n)
  {
    const float4 t = fractions[n];
    sum += WeightOnAxis(order, knots.x, place % 4, t.x) * WeightOnAxis(order, knots.y, place / 4 % 4, t.y) *
           WeightOnAxis(order, knots.z, place / 16, t.z) * vectors[n];
  }
  sums[get_global_id(0)] = sum;
}

__kernel void
GatherKnots(__global const float4 * restrict sums,
            __global const int * restrict firstBatches,
            Extent knots,
            int    order,
            __global float4 * restrict totals)
{
  const int n = get_global_id(0);
  if (n < CountOf(knots))
  {
    const Extent knot = { n % knots.x, n / knots.x % knots.y, n / knots.x / knots.y };
    totals[n] = GatherKnot(sums, firstBatches, CellsOf(knots, order), knot);
  }
}
