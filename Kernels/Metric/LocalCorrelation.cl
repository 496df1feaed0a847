// A group takes one tile of one slice: it sums along z from global memory, then along y and x in local memory.
#include "CorrelationMath.h"
#include "Indexing.h"

#define TILE_X 28 // WindowTile in LocalCorrelation.cxx
#define TILE_Y 12
#define HALO_X (TILE_X + 2 * CLREG_WINDOW_RADIUS)
#define HALO_Y (TILE_Y + 2 * CLREG_WINDOW_RADIUS)

typedef struct
{
  float alongZ[3][HALO_X * HALO_Y];
  float alongY[3][HALO_X * TILE_Y];
} Tile;

enum Terms
{
  OF_FIXED,
  OF_MOVING,
  STORED
};

CLREG_INLINE Triple
LoadTriple(__global const float * planes, int count, int n)
{
  const Triple triple = { planes[n], (planes + count)[n], (planes + count + count)[n] };
  return triple;
}

CLREG_INLINE void
StoreTriple(__global float * planes, int count, int n, Triple triple)
{
  planes[n] = triple.p;
  (planes + count)[n] = triple.q;
  (planes + count + count)[n] = triple.r;
}

CLREG_INLINE void
SumTile(
  enum Terms kind, __global const float * a, __global const float * b, Extent size, float rim, __local Tile * tile)
{
  const Extent group = ThisGroup();
  FOR_EACH_IN_GROUP(cell, HALO_X * HALO_Y)
  {
    const int x = group.x * TILE_X + cell % HALO_X - CLREG_WINDOW_RADIUS;
    const int y = group.y * TILE_Y + cell / HALO_X - CLREG_WINDOW_RADIUS;
    Triple    sums = { 0, 0, 0 };
    if (x >= 0 && x < size.x && y >= 0 && y < size.y)
    {
      CLREG_UNROLL
      for (int step = -CLREG_WINDOW_RADIUS; step <= CLREG_WINDOW_RADIUS; ++step)
      {
        // Loading unconditionally lets all the loads be in flight at once.
        const int    z = clamp(group.z + step, 0, size.z - 1);
        const int    n = (z * size.y + y) * size.x + x;
        const float  weight = z == group.z + step ? TapWeight(rim, step + CLREG_WINDOW_RADIUS) : 0.0F;
        const Triple terms = kind == OF_FIXED
                               ? FixedTerms(a[n])
                               : (kind == OF_MOVING ? MovingTerms(a[n], b[n]) : LoadTriple(a, CountOf(size), n));
        sums.p = fma(weight, terms.p, sums.p);
        sums.q = fma(weight, terms.q, sums.q);
        sums.r = fma(weight, terms.r, sums.r);
      }
    }
    tile->alongZ[0][cell] = sums.p;
    tile->alongZ[1][cell] = sums.q;
    tile->alongZ[2][cell] = sums.r;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(cell, HALO_X * TILE_Y)
  {
    CLREG_UNROLL
    for (int term = 0; term < 3; ++term)
    {
      float sum = 0;
      CLREG_UNROLL
      for (int step = 0; step < CLREG_WINDOW; ++step)
      {
        sum += TapWeight(rim, step) * tile->alongZ[term][cell + step * HALO_X];
      }
      tile->alongY[term][cell] = sum;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// The voxel of a cell of alongY, or -1.
CLREG_INLINE int
VoxelOf(int cell, Extent size)
{
  const Extent group = ThisGroup();
  const int    x = group.x * TILE_X + cell % HALO_X;
  const int    y = group.y * TILE_Y + cell / HALO_X;
  return cell % HALO_X < TILE_X && x < size.x && y < size.y ? (group.z * size.y + y) * size.x + x : -1;
}

CLREG_INLINE Triple
WindowSums(__local const Tile * tile, int cell, float rim)
{
  Triple sums = { 0, 0, 0 };
  CLREG_UNROLL
  for (int step = 0; step < CLREG_WINDOW; ++step)
  {
    sums.p += TapWeight(rim, step) * tile->alongY[0][cell + step];
    sums.q += TapWeight(rim, step) * tile->alongY[1][cell + step];
    sums.r += TapWeight(rim, step) * tile->alongY[2][cell + step];
  }
  return sums;
}

__kernel void
DescribeFixedWindows(__global const float * restrict fixed,
                     Extent          size,
                     CorrelationRule rule,
                     __global float * restrict statistics)
{
  __local Tile tile;
  SumTile(OF_FIXED, fixed, fixed, size, rule.rim, &tile);
  FOR_EACH_IN_GROUP(cell, HALO_X * TILE_Y)
  {
    const int n = VoxelOf(cell, size);
    if (n >= 0)
    {
      StoreTriple(statistics, CountOf(size), n,
                  FixedStatistics(WindowSums(&tile, cell, rule.rim), fixed[n], rule.varianceFloor));
    }
  }
}

__kernel void
FitWindows(__global const float * restrict fixed,
           __global const float * restrict warped,
           __global const float * restrict statistics,
           Extent          size,
           CorrelationRule rule,
           __global float * restrict derivatives,
           __global float * restrict correlations)
{
  __local Tile tile;
  SumTile(OF_MOVING, fixed, warped, size, rule.rim, &tile);
  FOR_EACH_IN_GROUP(cell, HALO_X * TILE_Y)
  {
    const int n = VoxelOf(cell, size);
    if (n >= 0)
    {
      const WindowFit fit =
        FitWindow(WindowSums(&tile, cell, rule.rim), LoadTriple(statistics, CountOf(size), n), rule);
      StoreTriple(derivatives, CountOf(size), n, fit.derivative);
      if (correlations)
      {
        correlations[n] = WindowValue(fit.correlation, rule);
      }
    }
  }
}

// Replaces each warped value by the derivative with respect to it.
__kernel void
GatherDerivative(__global const float * restrict fixed,
                 __global float * restrict warped,
                 __global const float * restrict derivatives,
                 Extent size,
                 float  rim,
                 Triple fused)
{
  __local Tile tile;
  SumTile(STORED, derivatives, derivatives, size, rim, &tile);
  FOR_EACH_IN_GROUP(cell, HALO_X * TILE_Y)
  {
    const int n = VoxelOf(cell, size);
    if (n >= 0)
    {
      warped[n] = CorrelationDerivative(SumOfTriples(WindowSums(&tile, cell, rim), fused), fixed[n], warped[n]);
    }
  }
}
