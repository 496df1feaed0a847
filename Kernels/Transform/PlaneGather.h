// The second half of a B-spline's transpose: from planes that are gathered along z already, to the control points.
// Device code only.
#include "Indexing.h"
#include "SplineMath.h"

#define CLREG_GATHER_CHUNK 512 // Of a row, in voxels.

// A group takes `rule.rows` rows of control points, in the plane that is its y. Its nth point is written by the item
// that FOR_EACH_IN_GROUP gives n to.
CLREG_INLINE void
GatherRows(
  Extent group, PlaneRule rule, __global const float4 * restrict input, __global float4 * output, __local float4 * sums)
{
  const int firstRow = group.x * rule.rows;
  const int rows = min(rule.rows, rule.y.controlPoints - firstRow);
  input += (size_t)group.y * rule.x.voxels * rule.y.voxels;
  output += (group.y * rule.y.controlPoints + firstRow) * rule.x.controlPoints;
  for (int first = 0; first < rule.x.voxels; first += CLREG_GATHER_CHUNK)
  {
    const int width = min(CLREG_GATHER_CHUNK, rule.x.voxels - first);
    FOR_EACH_IN_GROUP(n, rows * width)
    {
      const int               row = firstRow + n / width;
      const int               last = LastVoxelUnder(rule.y, row);
      __global const float4 * column = input + first + n % width;
      float4                  sum = 0;
#pragma unroll 8
      for (int y = FirstVoxelUnder(rule.y, row); y <= last; ++y)
      {
        sum += VoxelWeight(rule.y, y, row) * column[y * rule.x.voxels];
      }
      sums[n] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_IN_GROUP(n, rows * rule.x.controlPoints)
    {
      const int controlPoint = n % rule.x.controlPoints;
      const int last = min(LastVoxelUnder(rule.x, controlPoint), first + width - 1);
      const int start = n / rule.x.controlPoints * width - first;
      float4    sum = first > 0 ? output[n] : (float4)0;
#pragma unroll 4
      for (int x = max(FirstVoxelUnder(rule.x, controlPoint), first); x <= last; ++x)
      {
        sum += VoxelWeight(rule.x, x, controlPoint) * sums[start + x];
      }
      output[n] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
