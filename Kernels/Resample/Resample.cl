// Built for one case: PIXEL in, OUTPUT out, and TO_OUTPUT to convert a Real, unless COPY leaves picked pixels as they
// are. The interpolation is one of LINEAR, NEAREST, LABEL and TAPS. EXTRAPOLATE gives the nearest voxel outside.
#include "Indexing.h"
#include "Interpolation.h"
#include "LabelMath.h"
#include "Rounding.h"
#include "SplineWalk.h"
#include "Taps.h"

#ifdef COPY
#  define PICKED(pixel) (pixel)
#else
#  define PICKED(pixel) OutputOf(pixel)
CLREG_INLINE OUTPUT
OutputOf(Real value)
{
  return CONVERTED(TO_OUTPUT, value);
}
#endif

#if defined(LINEAR) || defined(NEAREST)
#  define BATCH 2
#else
#  define BATCH 1
#endif

// What an interpolation needs beside the input.
#if defined(TAPS)
#  define EXTRA_PARAMETERS , __global const Real *restrict values, CLREG_TABLE Real *polynomials
#  define EXTRAS , values, polynomials
#elif defined(LABEL)
#  define EXTRA_PARAMETERS , VoteShape shape
#  define EXTRAS , shape
#else
#  define EXTRA_PARAMETERS
#  define EXTRAS
#endif

CLREG_INLINE OUTPUT
NearestPixel(__global const PIXEL * restrict input, IndexBox box, Point p)
{
  const OFFSET row = (OFFSET)NearestIndex(p.z, box.first.z, box.last.z) * (box.last.y - box.first.y + 1) +
                     NearestIndex(p.y, box.first.y, box.last.y);
  return PICKED(input[row * (box.last.x - box.first.x + 1) + NearestIndex(p.x, box.first.x, box.last.x)]);
}

#ifdef LINEAR
__attribute__((noinline)) // What only the edges need then takes no registers from the loops below.
#else
CLREG_INLINE
#endif
OUTPUT
Interpolate(__global const PIXEL * restrict input, IndexBox box, Point p, OUTPUT outside EXTRA_PARAMETERS)
{
  if (!IsInside(box, p.x, p.y, p.z))
  {
#ifdef EXTRAPOLATE
    return NearestPixel(input, box, p);
#else
    return outside;
#endif
  }
#if defined(NEAREST)
  return NearestPixel(input, box, p);
#elif defined(LABEL)
  return PICKED(ElectLabel(input, box, &shape, p));
#elif defined(TAPS)
  return OutputOf(SumOfTaps(values, polynomials, box, p));
#else
  const Cell cell = CellAt(box, p);
  return OutputOf(ExactTrilinear(CornersOf(input, cell), cell.fraction.x, cell.fraction.y, cell.fraction.z) + 0);
#endif
}

CLREG_INLINE int
IsAmongVoxels(IndexBox box, Point p)
{
  return p.x >= box.first.x && p.x < box.last.x && p.y >= box.first.y && p.y < box.last.y && p.z >= box.first.z &&
         p.z < box.last.z;
}

// The same bits as Interpolate where the point is among the voxels, unless it gives NaN. Both add 0, since they
// would differ in the sign of a zero.
CLREG_INLINE Real
InterpolateAmongVoxels(__global const PIXEL * restrict input, IndexBox box, Point p)
{
  const OFFSET width = box.last.x - box.first.x + 1;
  const OFFSET slice = width * (box.last.y - box.first.y + 1);
  const Point  lower = { floor(p.x), floor(p.y), floor(p.z) };
  const OFFSET offset =
    ((int)lower.z - box.first.z) * slice + ((int)lower.y - box.first.y) * width + ((int)lower.x - box.first.x);
  const Cell cell = { offset, 1, width, slice, { p.x - lower.x, p.y - lower.y, p.z - lower.z } };
  return Trilinear(CornersOf(input, cell), cell.fraction.x, cell.fraction.y, cell.fraction.z) + 0;
}

// Writes the first `count` of BATCH voxels along z. Fetching several at once hides the memory's latency.
CLREG_INLINE void
WriteBatch(__global const PIXEL * restrict input,
           IndexBox      box,
           const Point * points,
           int           count,
           OUTPUT        outside,
           __global OUTPUT * restrict output,
           size_t slice EXTRA_PARAMETERS)
{
#ifdef LINEAR
  int isPlain = count >= BATCH;
  CLREG_UNROLL
  for (int n = 0; n < BATCH; ++n)
  {
    isPlain &= IsAmongVoxels(box, points[n]);
  }
  if (isPlain)
  {
    Real values[BATCH];
    CLREG_UNROLL
    for (int n = 0; n < BATCH; ++n)
    {
      values[n] = InterpolateAmongVoxels(input, box, points[n]);
    }
    CLREG_UNROLL
    for (int n = 0; n < BATCH; ++n)
    {
      isPlain &= !isnan(values[n]);
      output[n * slice] = TO_OUTPUT(values[n]);
    }
    if (isPlain)
    {
      return;
    }
  }
#endif
  CLREG_UNROLL
  for (int n = 0; n < BATCH; ++n)
  {
    if (n < count)
    {
      output[n * slice] = Interpolate(input, box, points[n], outside EXTRAS);
    }
  }
}

// In each of these, an item computes `run` voxels along z of the region of `size` voxels at `start`.
__kernel void
ResampleAffine(__global const PIXEL * restrict input,
               IndexBox box,
               __global OUTPUT * restrict output,
               Extent   start,
               Extent   size,
               int      run,
               OUTPUT   outside,
               PointMap last,
               __global const Real * restrict values,
               CLREG_TABLE Real * polynomials,
               VoteShape          shape)
{
  const Extent at = ThisItem();
  if (at.x >= size.x || at.y >= size.y)
  {
    return;
  }
  const int end = min(at.z * run + run, size.z);
#pragma unroll 1
  for (int z = at.z * run; z < end; z += BATCH)
  {
    Point points[BATCH];
    CLREG_UNROLL
    for (int n = 0; n < BATCH; ++n)
    {
      points[n] = MapPoint(&last, start.x + at.x, start.y + at.y, start.z + z + n);
    }
    WriteBatch(input, box, points, end - z, outside, output + OffsetOf(size, at.x, at.y, z),
               (size_t)size.x * size.y EXTRAS);
  }
}

// `slices` has the control points' support for each slice of the region.
__kernel void
ResampleAlignedSpline(__global const PIXEL * restrict input,
                      IndexBox box,
                      __global OUTPUT * restrict output,
                      Extent   start,
                      Extent   size,
                      int      run,
                      OUTPUT   outside,
                      PointMap last,
                      __global const Real * restrict values,
                      CLREG_TABLE Real * polynomials,
                      VoteShape          shape,
                      ChainLink          link,
                      __global const Real4 * restrict controlPoints,
                      __global const Support * restrict slices)
{
  const Extent at = ThisItem();
  if (at.x >= size.x || at.y >= size.y)
  {
    return;
  }
  SplineWalk walk = StartWalk(&link, start.x + at.x, start.y + at.y);
  const int  end = min(at.z * run + run, size.z);
#pragma unroll 1
  for (int z = at.z * run; z < end; z += BATCH)
  {
    Point points[BATCH];
    CLREG_UNROLL
    for (int n = 0; n < BATCH; ++n)
    {
      const Real4 d = WalkTo(&walk, &link, controlPoints, slices[min(z + n, end - 1)]);
      points[n] = MapPoint(&last, fma(d.x, link.fromGrid.m[0], (Real)(start.x + at.x)),
                           fma(d.y, link.fromGrid.m[5], (Real)(start.y + at.y)),
                           fma(d.z, link.fromGrid.m[10], (Real)(start.z + z + n)));
    }
    WriteBatch(input, box, points, end - z, outside, output + OffsetOf(size, at.x, at.y, z),
               (size_t)size.x * size.y EXTRAS);
  }
}

__kernel void
ResampleChain(__global const PIXEL * restrict input,
              IndexBox box,
              __global OUTPUT * restrict output,
              Extent   start,
              Extent   size,
              int      run,
              OUTPUT   outside,
              PointMap last,
              __global const Real * restrict values,
              CLREG_TABLE Real * polynomials,
              VoteShape          shape,
              __global const ChainLink * restrict links,
              int linkCount,
              __global const Real4 * restrict controlPoints,
              __global const Real * restrict starts)
{
  const Extent at = ThisItem();
  if (at.x >= size.x || at.y >= size.y)
  {
    return;
  }
  for (int z = at.z * run; z < min(at.z * run + run, size.z); ++z)
  {
    const size_t n = OffsetOf(size, at.x, at.y, z);
    const Point  p = { starts ? starts[n] : start.x + at.x, starts ? starts[n + CountOf(size)] : start.y + at.y,
                      starts ? starts[n + 2 * CountOf(size)] : start.z + z };
    output[n] = Interpolate(input, box, ThroughChain(links, linkCount, controlPoints, &last, p), outside EXTRAS);
  }
}
