// Convolution along one axis, with edge voxels repeated outwards.
#include "Indexing.h"

#define RUN 8 // SmoothRun in Smooth.cxx

__kernel void
ConvolveRows(__global const float * restrict input,
             __global float * restrict output,
             Extent             size,
             __constant float * taps,
             int                radius)
{
  const Extent at = ThisItem();
  if (at.x >= size.x || at.y * RUN >= size.y || at.z >= size.z)
  {
    return;
  }
  // One item takes the same x in several rows, which share each tap and its clamped index.
  const size_t first = OffsetOf(size, 0, at.y * RUN, at.z);
  const int    rows = min(RUN, size.y - at.y * RUN);
  float        sums[RUN] = { 0 };
  for (int tap = 0; tap <= 2 * radius; ++tap)
  {
    const float            weight = taps[tap];
    __global const float * column = input + first + clamp(at.x + tap - radius, 0, size.x - 1);
    CLREG_UNROLL
    for (int n = 0; n < RUN; ++n)
    {
      sums[n] = fma(weight, column[min(n, rows - 1) * size.x], sums[n]);
    }
  }
  CLREG_UNROLL
  for (int n = 0; n < RUN; ++n)
  {
    if (n < rows)
    {
      output[first + n * size.x + at.x] = sums[n];
    }
  }
}

// Along the middle axis of `size`. An item slides a window of registers, so a tap costs one load for RUN outputs.
__kernel void
ConvolveColumns(__global const float * restrict input,
                __global float * restrict output,
                Extent             size,
                __constant float * taps,
                int                radius)
{
  const Extent at = ThisItem();
  const int    first = at.y * RUN;
  if (at.x >= size.x || first >= size.y || at.z >= size.z)
  {
    return;
  }
  __global const float * column = input + OffsetOf(size, at.x, 0, at.z);
  float                  window[RUN];
  float                  sums[RUN] = { 0 };
  CLREG_UNROLL
  for (int n = 1; n < RUN; ++n)
  {
    window[n] = column[(size_t)clamp(first - radius + n - 1, 0, size.y - 1) * size.x];
  }
#pragma unroll 8
  for (int tap = 0; tap <= 2 * radius; ++tap)
  {
    const float weight = taps[tap];
    const float next = column[(size_t)clamp(first - radius + tap + RUN - 1, 0, size.y - 1) * size.x];
    CLREG_UNROLL
    for (int n = 0; n < RUN; ++n)
    {
      window[n] = n + 1 < RUN ? window[n + 1] : next;
      sums[n] = fma(weight, window[n], sums[n]);
    }
  }
  CLREG_UNROLL
  for (int n = 0; n < RUN; ++n)
  {
    if (first + n < size.y)
    {
      output[OffsetOf(size, at.x, first + n, at.z)] = sums[n];
    }
  }
}
