// Convolution along one axis, with EDGES beyond its ends. A program built with RADIUS serves that radius alone, and one
// built with ROLLED serves axes shorter than the radius. Any other unrolls the four radii up to WIDEST_UNROLLED: all
// eight would take a GPU's compiler over a second.
#include "Edges.h"
#include "Indexing.h"

// Doubles round as stock ITK's do, since integer pixels are truncated from them.
#pragma OPENCL FP_CONTRACT OFF
#define ADD_PRODUCT(a, b, sum) (sizeof(Real) == 4 ? fma(a, b, sum) : (a) * (b) + (sum))

#define RUN 8 // ColumnRun in Convolve.cxx

// With the radius a constant, a window lives in registers and all its loads are in flight at once.
#ifdef RADIUS
#  define WIDEST_UNROLLED ((RADIUS + 3) / 4 * 4)
#  define RETURN_IF_UNROLLED(radius, CALL) \
    CALL(RADIUS);                          \
    return
#elif defined(ROLLED)
#  define WIDEST_UNROLLED 0
#  define RETURN_IF_UNROLLED(radius, CALL)
#else
#  define RETURN_IF_UNROLLED(radius, CALL) \
    switch (radius)                        \
    {                                      \
      case WIDEST_UNROLLED - 3:            \
        CALL((WIDEST_UNROLLED - 3));       \
        return;                            \
      case WIDEST_UNROLLED - 2:            \
        CALL((WIDEST_UNROLLED - 2));       \
        return;                            \
      case WIDEST_UNROLLED - 1:            \
        CALL((WIDEST_UNROLLED - 1));       \
        return;                            \
      case WIDEST_UNROLLED:                \
        CALL(WIDEST_UNROLLED);             \
        return;                            \
    }
#endif

CLREG_INLINE Real
SumOfWindow(int radius, CLREG_TABLE Real * taps, const Real * centre)
{
  Real sum = 0;
  CLREG_UNROLL
  for (int step = -WIDEST_UNROLLED; step <= WIDEST_UNROLLED; ++step)
  {
    if (step >= -radius && step <= radius)
    {
      sum = ADD_PRODUCT(taps[radius + step], centre[step], sum);
    }
  }
  return sum;
}

CLREG_INLINE Real
SumOfLine(int radius, CLREG_TABLE Real * taps, __global const Real * line, size_t stride, int at, int length)
{
  Real sum = 0;
  for (int step = -radius; step <= radius; ++step)
  {
    sum = ADD_PRODUCT(taps[radius + step], line[IndexWithin(at + step, length, EDGES) * stride], sum);
  }
  return sum;
}

// One reflection is enough: an axis shorter than the radius does not get a program with RADIUS.
CLREG_INLINE int
UnrolledIndex(int index, int length)
{
  return clamp(EDGES == MirroredEdges ? min((int)abs(index), 2 * length - 2 - index) : index, 0, length - 1);
}

// Four voxels that lie in one row, at `x`.
CLREG_INLINE void
ConvolveQuad(int radius, CLREG_TABLE Real * taps, __global const Real4 * own, int x, int width, __global Real4 * output)
{
  const Real leftmost = ((__global const Real *)own)[max(-x, -radius)];
  const Real rightmost = ((__global const Real *)own)[min(width - 1 - x, radius + 3)];
  Real       window[2 * WIDEST_UNROLLED + 4];
  CLREG_UNROLL
  for (int n = -WIDEST_UNROLLED; n <= WIDEST_UNROLLED; n += 4)
  {
    const Real4 four = n + 3 >= -radius && n <= radius + 3 && x + n + 3 >= 0 && x + n < width ? own[n / 4] : 0;
    const Real  values[4] = { four.x, four.y, four.z, four.w };
    CLREG_UNROLL
    for (int lane = 0; lane < 4; ++lane)
    {
      window[WIDEST_UNROLLED + n + lane] =
        n < 0 ? (x + n + lane < 0 ? leftmost : values[lane]) : (x + n + lane >= width ? rightmost : values[lane]);
    }
  }
  if (EDGES == MirroredEdges && (x < radius || x + radius + 4 > width))
  {
    CLREG_UNROLL
    for (int n = -WIDEST_UNROLLED; n < WIDEST_UNROLLED + 4; ++n)
    {
      if (n >= -radius && n < radius + 4 && (n < 0 ? x + n < 0 : x + n >= width))
      {
        window[WIDEST_UNROLLED + n] = ((__global const Real *)own)[UnrolledIndex(x + n, width) - x];
      }
    }
  }
  const Real * centre = window + WIDEST_UNROLLED;
  *output = (Real4)(SumOfWindow(radius, taps, centre), SumOfWindow(radius, taps, centre + 1),
                    SumOfWindow(radius, taps, centre + 2), SumOfWindow(radius, taps, centre + 3));
}

// An item takes four voxels of the buffer, which the pool pads to a whole page.
__kernel void
ConvolveRows(__global const Real * restrict input,
             __global Real * restrict output,
             Extent             size,
             CLREG_TABLE Real * taps,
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
  ConvolveQuad(radius, taps, (__global const Real4 *)(input + first), x, size.x, (__global Real4 *)(output + first))
    RETURN_IF_UNROLLED(radius, CONVOLVE_QUAD);
  }
  for (int n = first; n < min(first + 4, (int)CountOf(size)); ++n)
  {
    output[n] = SumOfLine(radius, taps, input + n - n % size.x, 1, n % size.x, size.x);
  }
}

__kernel void
ConvolveVectorRows(__global const Real4 * restrict input,
                   __global Real4 * restrict output,
                   Extent             size,
                   CLREG_TABLE Real * taps,
                   int                radius)
{
  const Extent at = ThisItem();
  if (!IsBeyond(at, size))
  {
    const size_t row = OffsetOf(size, 0, at.y, at.z);
    Real4        sum = 0;
    for (int step = -radius; step <= radius; ++step)
    {
      sum = ADD_PRODUCT((Real4)taps[radius + step], input[row + IndexWithin(at.x + step, size.x, EDGES)], sum);
    }
    output[row + at.x] = sum;
  }
}

CLREG_INLINE void
ConvolveRun(int                   radius,
            CLREG_TABLE Real *    taps,
            __global const Real * column,
            int                   stride,
            int                   first,
            int                   length,
            __global Real *       output)
{
  Real window[2 * WIDEST_UNROLLED + RUN];
  CLREG_UNROLL
  for (int n = -WIDEST_UNROLLED; n < WIDEST_UNROLLED + RUN; ++n)
  {
    window[WIDEST_UNROLLED + n] =
      n >= -radius && n < radius + RUN ? column[UnrolledIndex(first + n, length) * stride] : 0;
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
ConvolveColumns(__global const Real * restrict input,
                __global Real * restrict output,
                Extent             size,
                CLREG_TABLE Real * taps,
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
