// Built for one case: PIXEL in, OUTPUT out, TO_OUTPUT to convert a Real, and NEAREST, COPY or neither for linear.
#include "Indexing.h"
#include "Interpolation.h"
#include "SplineWalk.h"

CLREG_INLINE OUTPUT
Interpolate(__global const PIXEL * restrict input, IndexBox box, Point p, OUTPUT outside)
{
  if (!IsInside(box, p.x, p.y, p.z))
  {
    return outside;
  }
#if defined(NEAREST) || defined(COPY)
  const OFFSET row = (OFFSET)NearestIndex(p.z, box.first.z, box.last.z) * (box.last.y - box.first.y + 1) +
                     NearestIndex(p.y, box.first.y, box.last.y);
  const PIXEL pixel = input[row * (box.last.x - box.first.x + 1) + NearestIndex(p.x, box.first.x, box.last.x)];
#  ifdef COPY
  return pixel;
#  else
  return TO_OUTPUT((Real)pixel);
#  endif
#else
  const Cell cell = CellAt(box, p);
  return TO_OUTPUT(ExactTrilinear(CornersOf(input, cell), cell.fraction.x, cell.fraction.y, cell.fraction.z));
#endif
}

// An item computes `run` voxels along z of the region of `size` voxels at `start`.
#define RESAMPLE_PARAMETERS                                                                                        \
  __global const PIXEL *restrict input, IndexBox box, __global OUTPUT *restrict output, Extent start, Extent size, \
    int run, OUTPUT outside, PointMap last

__kernel void
ResampleAffine(RESAMPLE_PARAMETERS)
{
  const Extent at = ThisItem();
  if (at.x >= size.x || at.y >= size.y)
  {
    return;
  }
  for (int z = at.z * run; z < min(at.z * run + run, size.z); ++z)
  {
    const Point p = MapPoint(&last, start.x + at.x, start.y + at.y, start.z + z);
    output[OffsetOf(size, at.x, at.y, z)] = Interpolate(input, box, p, outside);
  }
}

__kernel void
ResampleAlignedSpline(RESAMPLE_PARAMETERS, ChainStage stage, __global const Real4 * restrict knots)
{
  const Extent at = ThisItem();
  if (at.x >= size.x || at.y >= size.y)
  {
    return;
  }
  SplineWalk walk = StartWalk(&stage, start.x + at.x, start.y + at.y);
  for (int z = at.z * run; z < min(at.z * run + run, size.z); ++z)
  {
    const Real4 d = WalkTo(&walk, &stage, knots, SupportOfSlice(&stage, start.z + z));
    const Point p = MapPoint(&last, fma(d.x, stage.fromKnots.m[0], (Real)(start.x + at.x)),
                             fma(d.y, stage.fromKnots.m[5], (Real)(start.y + at.y)),
                             fma(d.z, stage.fromKnots.m[10], (Real)(start.z + z)));
    output[OffsetOf(size, at.x, at.y, z)] = Interpolate(input, box, p, outside);
  }
}

__kernel void
ResampleChain(RESAMPLE_PARAMETERS,
              __global const ChainStage * restrict stages,
              int stageCount,
              __global const Real4 * restrict knots)
{
  const Extent at = ThisItem();
  if (at.x >= size.x || at.y >= size.y)
  {
    return;
  }
  for (int z = at.z * run; z < min(at.z * run + run, size.z); ++z)
  {
    const Point voxel = { start.x + at.x, start.y + at.y, start.z + z };
    output[OffsetOf(size, at.x, at.y, z)] =
      Interpolate(input, box, ThroughChain(stages, stageCount, knots, &last, voxel), outside);
  }
}
