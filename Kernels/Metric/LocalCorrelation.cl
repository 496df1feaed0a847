// An item takes ROWS voxels side by side along y, and walks `run` slices along z. It sums each slice's share of its
// windows from the cache, and keeps the unfinished windows in registers. IS_NARROW is 1 where a row is shorter than a
// window.
#include "CorrelationMath.h"
#include "Indexing.h"

#define ROWS 2 // ItemRows in LocalCorrelation.cxx

CLREG_INLINE float4
VectorOf(Triple triple)
{
  return (float4)(triple.p, triple.q, triple.r, 0);
}

CLREG_INLINE Triple
TripleOf(float4 vector)
{
  const Triple triple = { vector.x, vector.y, vector.z };
  return triple;
}

// Summing the fixed terms again costs no more than loading their statistics would, and takes no memory.
CLREG_INLINE float8
TermsOf(float a, float b)
{
  return (float8)(VectorOf(MovingTerms(a, b)), VectorOf(FixedTerms(a)));
}

// Near a row's ends the loads shift inwards, and weights choose among them. So no load waits for a test.
CLREG_INLINE void
WalkWindows(Extent item,
            int    fits,
            int    radius,
            __global const float * restrict fixed,
            __global float * restrict warped,
            __global float * restrict derivatives,
            int             findsValues,
            Extent          size,
            int             run,
            CorrelationRule rule,
            Triple          fused)
{
  const Extent first = { item.x, item.y * ROWS, item.z * run };
  if (IsBeyond(first, size))
  {
    return;
  }
  const size_t plane = CountOf(size);
  const int    left = max(min(first.x - radius, size.x - 1 - 2 * radius), 0);
  float        weights[2 * CLREG_WINDOW_RADIUS + 1];
  CLREG_UNROLL
  for (int step = 0; step <= 2 * radius; ++step)
  {
    weights[step] = abs(left + step - first.x) <= radius && left + step < size.x ? 1 : 0;
  }
  float8 open[ROWS][2 * CLREG_WINDOW_RADIUS]; // The oldest window first.
  CLREG_UNROLL
  for (int n = 0; n < ROWS * 2 * radius; ++n)
  {
    open[n % ROWS][n / ROWS] = 0;
  }
#pragma unroll 1
  for (int z = first.z - radius; z < min(first.z + run, size.z) + radius; ++z)
  {
    int    voxels[ROWS];
    float2 centres[ROWS];
    float8 slice[ROWS];
    CLREG_UNROLL
    for (int own = 0; own < ROWS; ++own)
    {
      slice[own] = 0;
      voxels[own] = (max(z - radius, first.z) * size.y + min(first.y + own, size.y - 1)) * size.x + first.x;
      centres[own] = (float2)(fixed[voxels[own]], fits || first.y + own >= size.y ? 0 : warped[voxels[own]]);
    }
    if (z >= 0 && z < size.z)
    {
      CLREG_UNROLL
      for (int row = -radius; row < ROWS + radius; ++row)
      {
        const int y = clamp(first.y + row, 0, size.y - 1);
        const int n = (z * size.y + y) * size.x + left;
        float8    sums = 0;
        CLREG_UNROLL
        for (int step = 0; step <= 2 * radius; ++step)
        {
          const int    at = IS_NARROW ? min(step, size.x - 1) : step;
          const float8 terms = fits ? TermsOf((fixed + n)[at], (warped + n)[at])
                                    : (float8)((derivatives + n)[at], (derivatives + plane + n)[at],
                                               (derivatives + 2 * plane + n)[at], 0, (float4)0);
          sums = fma((float8)weights[step], terms, sums);
        }
        CLREG_UNROLL
        for (int own = 0; own < ROWS; ++own)
        {
          if (abs(row - own) <= radius)
          {
            slice[own] = fma((float8)(y == first.y + row ? 1.0F : 0.0F), sums, slice[own]);
          }
        }
      }
    }
    CLREG_UNROLL
    for (int own = 0; own < ROWS; ++own)
    {
      const float8 sums = open[own][0] + slice[own];
      const int    n = voxels[own];
      if (z - radius >= first.z && first.y + own < size.y && !fits)
      {
        warped[n] = CorrelationDerivative(SumOfTriples(TripleOf(sums.lo), fused), centres[own].x, centres[own].y);
      }
      else if (z - radius >= first.z && first.y + own < size.y)
      {
        const WindowFit fit =
          FitWindow(TripleOf(sums.lo), FixedStatistics(TripleOf(sums.hi), centres[own].x, rule.varianceFloor), rule);
        derivatives[n] = findsValues ? WindowValue(fit.correlation, rule) : fit.derivative.p;
        derivatives[n + plane] = fit.derivative.q;
        derivatives[n + 2 * plane] = fit.derivative.r;
      }
      CLREG_UNROLL
      for (int age = 1; age < 2 * radius; ++age)
      {
        open[own][age - 1] = open[own][age] + slice[own];
      }
      open[own][2 * radius - 1] = slice[own];
    }
  }
}

// A constant radius lets the loops unroll.
#define WALK_WINDOWS(fits)                                                                                          \
  (rule.radius == 1                                                                                                 \
     ? WalkWindows(ThisItem(), fits, 1, fixed, warped, derivatives, findsValues, size, run, rule, fused)            \
     : WalkWindows(ThisItem(), fits, CLREG_WINDOW_RADIUS, fixed, warped, derivatives, findsValues, size, run, rule, \
                   fused))

// If it `findsValues`, they take the place of the first plane of derivatives.
__kernel void
FitWindows(__global const float * restrict fixed,
           __global float * restrict warped,
           Extent          size,
           int             run,
           CorrelationRule rule,
           __global float * restrict derivatives,
           int findsValues)
{
  const Triple fused = { 0, 0, 0 };
  WALK_WINDOWS(1);
}

// Replaces each warped value by the derivative with respect to it.
__kernel void
GatherDerivative(__global const float * restrict fixed,
                 __global float * restrict warped,
                 Extent          size,
                 int             run,
                 CorrelationRule rule,
                 __global float * restrict derivatives,
                 Triple fused)
{
  const int findsValues = 0;
  WALK_WINDOWS(0);
}
