// Convolution along one axis, with edge voxels repeated outwards.
#include "Indexing.h"

#define RUN 8 // SmoothRun in Smooth.cxx
#define WIDEST_UNROLLED 8

// With the radius a constant, a window lives in registers and all its loads are in flight at once.
#define RETURN_IF_UNROLLED(radius, CALL) \
  switch (radius)                        \
  {                                      \
    case 1:                              \
      CALL(1);                           \
      return;                            \
    case 2:                              \
      CALL(2);                           \
      return;                            \
    case 3:                              \
      CALL(3);                           \
      return;                            \
    case 4:                              \
      CALL(4);                           \
      return;                            \
    case 5:                              \
      CALL(5);                           \
      return;                            \
    case 6:                              \
      CALL(6);                           \
      return;                            \
    case 7:                              \
      CALL(7);                           \
      return;                            \
    case 8:                              \
      CALL(8);                           \
      return;                            \
  }

CLREG_INLINE float
SumOfWindow(int radius, __constant float * taps, const float * centre)
{
  float sum = 0;
  CLREG_UNROLL
  for (int step = -WIDEST_UNROLLED; step <= WIDEST_UNROLLED; ++step)
  {
    if (step >= -radius && step <= radius)
    {
      sum = fma(taps[radius + step], centre[step], sum);
    }
  }
  return sum;
}

CLREG_INLINE float
SumOfLine(int radius, __constant float * taps, __global const float * line, size_t stride, int at, int length)
{
  float sum = 0;
  for (int step = -radius; step <= radius; ++step)
  {
    sum = fma(taps[radius + step], line[clamp(at + step, 0, length - 1) * stride], sum);
  }
  return sum;
}

// Four voxels that lie in one row, at `x`.
CLREG_INLINE void
ConvolveQuad(
  int radius, __constant float * taps, __global const float4 * own, int x, int width, __global float4 * output)
{
  const float leftmost = ((__global const float *)own)[max(-x, -radius)];
  const float rightmost = ((__global const float *)own)[min(width - 1 - x, radius + 3)];
  float       window[2 * WIDEST_UNROLLED + 4];
  CLREG_UNROLL
  for (int n = -WIDEST_UNROLLED; n <= WIDEST_UNROLLED; n += 4)
  {
    const float4 four = n + 3 >= -radius && n <= radius + 3 && x + n + 3 >= 0 && x + n < width ? own[n / 4] : 0;
    const float  values[4] = { four.x, four.y, four.z, four.w };
    CLREG_UNROLL
    for (int lane = 0; lane < 4; ++lane)
    {
      window[WIDEST_UNROLLED + n + lane] =
        n < 0 ? (x + n + lane < 0 ? leftmost : values[lane]) : (x + n + lane >= width ? rightmost : values[lane]);
    }
  }
  const float * centre = window + WIDEST_UNROLLED;
  *output = (float4)(SumOfWindow(radius, taps, centre), SumOfWindow(radius, taps, centre + 1),
                     SumOfWindow(radius, taps, centre + 2), SumOfWindow(radius, taps, centre + 3));
}

// An item takes four voxels of the buffer, which the pool pads to a whole page.
__kernel void
ConvolveRows(__global const float * restrict input,
             __global float * restrict output,
             Extent             size,
             __constant float * taps,
             int                radius)
{
  if (4 * get_global_id(0) >= CountOf(size))
  {
    return;
  }
  const int first = 4 * get_global_id(0);
  const int x = first % size.x;
  if (x + 4 <= size.x)
  {
#define CONVOLVE_QUAD(radius) \
  ConvolveQuad(radius, taps, (__global const float4 *)(input + first), x, size.x, (__global float4 *)(output + first))
    RETURN_IF_UNROLLED(radius, CONVOLVE_QUAD);
  }
  for (int n = first; n < min(first + 4, (int)CountOf(size)); ++n)
  {
    output[n] = SumOfLine(radius, taps, input + n - n % size.x, 1, n % size.x, size.x);
  }
}

CLREG_INLINE void
ConvolveRun(int                    radius,
            __constant float *     taps,
            __global const float * column,
            int                    stride,
            int                    first,
            int                    length,
            __global float *       output)
{
  float window[2 * WIDEST_UNROLLED + RUN];
  CLREG_UNROLL
  for (int n = -WIDEST_UNROLLED; n < WIDEST_UNROLLED + RUN; ++n)
  {
    window[WIDEST_UNROLLED + n] =
      n >= -radius && n < radius + RUN ? column[clamp(first + n, 0, length - 1) * stride] : 0;
  }
  CLREG_UNROLL
  for (int n = 0; n < RUN; ++n)
  {
    if (first + n < length)
    {
      output[(first + n) * stride] = SumOfWindow(radius, taps, window + WIDEST_UNROLLED + n);
    }
  }
}

// Along the middle axis of `size`. An item takes RUN voxels of a column.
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
  const size_t column = OffsetOf(size, at.x, 0, at.z);
#define CONVOLVE_RUN(radius) ConvolveRun(radius, taps, input + column, size.x, first, size.y, output + column)
  RETURN_IF_UNROLLED(radius, CONVOLVE_RUN);
  for (int y = first; y < min(first + RUN, size.y); ++y)
  {
    output[column + y * size.x] = SumOfLine(radius, taps, input + column, size.x, y, size.y);
  }
}
