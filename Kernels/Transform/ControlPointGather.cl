#include "ControlPointGatherMath.h"
#include "Indexing.h"

// `firstPoints` has each batch's first point, and then the count of all. An item takes one control point of one batch.
__kernel void
SumBatches(__global const float4 * restrict fractions,
           __global const float4 * restrict vectors,
           __global const int * restrict firstPoints,
           int    batchCount,
           Extent controlPoints,
           int    order,
           __global float4 * restrict sums)
{
  const int batch = get_global_id(0) / BatchControlPoints;
  const int place = get_global_id(0) % BatchControlPoints;
  if (batch >= batchCount)
  {
    return;
  }
  float4    sum = 0;
  const int end = firstPoints[batch + 1];
  for (int n = firstPoints[batch]; n < end; ++n)
  {
    const float4 t = fractions[n];
    sum += WeightOnAxis(order, controlPoints.x, place % 4, t.x) *
           WeightOnAxis(order, controlPoints.y, place / 4 % 4, t.y) *
           WeightOnAxis(order, controlPoints.z, place / 16, t.z) * vectors[n];
  }
  sums[get_global_id(0)] = sum;
}

__kernel void
GatherControlPoints(__global const float4 * restrict sums,
                    __global const int * restrict firstBatches,
                    Extent controlPoints,
                    int    order,
                    __global float4 * restrict totals)
{
  const int n = get_global_id(0);
  if (n < CountOf(controlPoints))
  {
    const Extent controlPoint = { n % controlPoints.x, n / controlPoints.x % controlPoints.y,
                                  n / controlPoints.x / controlPoints.y };
    totals[n] = GatherControlPoint(sums, firstBatches, CellsOf(controlPoints, order), controlPoint);
  }
}
