// ITK's v4 metrics at a list of samples. A sample is (x, y, z, fixed value), or the fixed value's bin for Mattes. What
// it sees in the moving image is (gradient, value), and its pull is that gradient times the metric's weight for it.
#ifndef clregPairMetricMath_h
#define clregPairMetricMath_h
#include "InterpolationMath.h"
CLREG_NAMESPACE_BEGIN

#define CLREG_QUAD CLREG_OF_FLOAT(Real4)
#define CLREG_UNSEEN (-3.0e38F) // In place of a value; NaN would hide the image's own NaNs.

enum
{
  VoteBits = 20,         // A sample's weights in the joint histogram add up to 2^VoteBits,
  SamplesPerGroup = 4096 // so that this many, each giving a bin at most two thirds, fit 32 bits.
};

CLREG_STRUCT(MovingLayout)
{
  Extent size, maskSize;
  CLREG_OF_FLOAT(PointMap) toMask;
  CLREG_OF_FLOAT(PointMap) halfSteps; // Each row is half a spacing along one axis of the world, in voxels.
};

CLREG_STRUCT(ParzenBins)
{
  float lowest, binsPerValue; // Bin 2 starts at `lowest`.
  float least, most;          // Values beyond these do not count.
  int   count;
};

// A sample's weight is fixed * (its fixed value - fixedPivot) + moving * (its moving value - movingPivot).
CLREG_STRUCT(LinearWeight)
{
  float fixedPivot, movingPivot, fixed, moving;
};

CLREG_STRUCT(VoxelCell)
{
  int offset, stepX, stepY, stepZ;
  CLREG_OF_FLOAT(Point) t;
};

CLREG_INLINE VoxelCell
VoxelCellAt(Extent size, float x, float y, float z)
{
  const CLREG_OF_FLOAT(Point)
    lower = { LowerNeighbour(x, 0, size.x - 1), LowerNeighbour(y, 0, size.y - 1), LowerNeighbour(z, 0, size.z - 1) };
  const VoxelCell cell = { ((int)lower.z * size.y + (int)lower.y) * size.x + (int)lower.x,
                           size.x > 1 ? 1 : 0,
                           size.y > 1 ? size.x : 0,
                           size.z > 1 ? size.x * size.y : 0,
                           { FractionFrom(lower.x, x), FractionFrom(lower.y, y), FractionFrom(lower.z, z) } };
  return cell;
}

CLREG_INLINE float
ValueAt(CLREG_GLOBAL const float * image, Extent size, float x, float y, float z)
{
  const VoxelCell            cell = VoxelCellAt(size, x, y, z);
  CLREG_GLOBAL const float * low = image + cell.offset;
  CLREG_GLOBAL const float * high = low + cell.stepZ;
  const int                  both = cell.stepX + cell.stepY;
  const CLREG_OF_FLOAT(Corners) corners = { low[0],  low[cell.stepX],  low[cell.stepY],  low[both],
                                            high[0], high[cell.stepX], high[cell.stepY], high[both] };
  return Trilinear(corners, cell.t.x, cell.t.y, cell.t.z);
}

CLREG_INLINE CLREG_QUAD
LerpQuads(CLREG_QUAD a, CLREG_QUAD b, float t)
{
  const CLREG_QUAD between = { Lerp(a.x, b.x, t), Lerp(a.y, b.y, t), Lerp(a.z, b.z, t), Lerp(a.w, b.w, t) };
  return between;
}

// The vector, or else zeros. A choice between whole structs goes through memory on the host, which stalls.
CLREG_INLINE CLREG_QUAD
KeptIf(int condition, CLREG_QUAD vector)
{
  const CLREG_QUAD kept = { condition ? vector.x : 0, condition ? vector.y : 0, condition ? vector.z : 0, 0 };
  return kept;
}

CLREG_INLINE CLREG_QUAD
QuadInPlane(CLREG_GLOBAL const CLREG_QUAD * corner, VoxelCell cell)
{
  return LerpQuads(LerpQuads(corner[0], corner[cell.stepX], cell.t.x),
                   LerpQuads(corner[cell.stepY], corner[cell.stepY + cell.stepX], cell.t.x), cell.t.y);
}

// As CentralDifferenceImageFunction: 0 where either end is outside.
CLREG_INLINE float
DifferenceAcross(CLREG_GLOBAL const float * image, Extent size, CLREG_OF_FLOAT(Point) p, const float * halfStep)
{
  const CLREG_OF_FLOAT(Point) before = { p.x - halfStep[0], p.y - halfStep[1], p.z - halfStep[2] };
  const CLREG_OF_FLOAT(Point) after = { p.x + halfStep[0], p.y + halfStep[1], p.z + halfStep[2] };
  const int areInside =
    IsInside(WholeBox(size), before.x, before.y, before.z) & IsInside(WholeBox(size), after.x, after.y, after.z);
  return areInside
           ? ValueAt(image, size, after.x, after.y, after.z) - ValueAt(image, size, before.x, before.y, before.z)
           : 0;
}

// `withGradients` has (gradient, value) for each voxel. Without it, gradients are differences of `image`.
CLREG_INLINE CLREG_QUAD
SeenAt(CLREG_GLOBAL const float *      image,
       CLREG_GLOBAL const CLREG_QUAD * withGradients,
       CLREG_GLOBAL const float *      mask,
       const MovingLayout *            layout,
       int                             needsGradient,
       CLREG_OF_FLOAT(Point) p)
{
  CLREG_QUAD seen = { 0, 0, 0, CLREG_UNSEEN };
  if (!IsInside(WholeBox(layout->size), p.x, p.y, p.z))
  {
    return seen;
  }
  if (mask)
  {
    const CLREG_OF_FLOAT(Point) inMask = MapPoint(&layout->toMask, p.x, p.y, p.z);
    if (!IsCovered(mask, layout->maskSize, inMask.x, inMask.y, inMask.z))
    {
      return seen;
    }
  }
  if (withGradients && needsGradient)
  {
    const VoxelCell cell = VoxelCellAt(layout->size, p.x, p.y, p.z);
    return LerpQuads(QuadInPlane(withGradients + cell.offset, cell),
                     QuadInPlane(withGradients + cell.offset + cell.stepZ, cell), cell.t.z);
  }
  seen.w = ValueAt(image, layout->size, p.x, p.y, p.z);
  if (needsGradient)
  {
    seen.x = DifferenceAcross(image, layout->size, p, layout->halfSteps.m);
    seen.y = DifferenceAcross(image, layout->size, p, layout->halfSteps.m + 4);
    seen.z = DifferenceAcross(image, layout->size, p, layout->halfSteps.m + 8);
  }
  return seen;
}

// The first of the four cells of the joint histogram that a sample votes in, or -1. `t` is its place between them.
CLREG_INLINE int
ParzenCell(ParzenBins bins, float fixedBin, float moving, float * t)
{
  const float place = (moving - bins.lowest) * bins.binsPerValue;
  const float bin = Clamp(Floor(place), 0.0F, (float)(bins.count - 5));
  *t = Clamp(place - bin, 0.0F, 1.0F);
  return moving >= bins.least && moving <= bins.most ? (int)fixedBin * bins.count + (int)bin + 1 : -1;
}

CLREG_INLINE void
ParzenVotes(float t, Unsigned * votes)
{
  const float whole = (float)(1 << VoteBits);
  votes[0] =
    (Unsigned)(int)MulAdd(FarWeight(1 - t), whole, 0.5F); // NOLINT(bugprone-incorrect-roundings): never negative.
  votes[2] = (Unsigned)(int)MulAdd(NearWeight(1 - t), whole, 0.5F);
  votes[3] = (Unsigned)(int)MulAdd(FarWeight(t), whole, 0.5F);
  votes[1] = (1U << VoteBits) - votes[0] - votes[2] - votes[3];
}

// `ratios`, where given, has log(joint / moving marginal) for each cell, and `linear` is not used.
CLREG_INLINE CLREG_QUAD
PullOf(float fixed, CLREG_QUAD seen, LinearWeight linear, ParzenBins bins, CLREG_GLOBAL const float * ratios)
{
  float weight = linear.fixed * (fixed - linear.fixedPivot) + linear.moving * (seen.w - linear.movingPivot);
  int   counts = seen.w != CLREG_UNSEEN;
  if (ratios)
  {
    float                      t = 0;
    const int                  cell = ParzenCell(bins, fixed, seen.w, &t);
    CLREG_GLOBAL const float * ratio = ratios + (cell < 0 ? 0 : cell);
    weight = 0.5F * (1 - t) * (1 - t) * (ratio[1] - ratio[0]) + (0.5F + t * (1 - t)) * (ratio[2] - ratio[1]) +
             0.5F * t * t * (ratio[3] - ratio[2]);
    counts = cell >= 0;
  }
  const CLREG_QUAD pull = { weight * seen.x, weight * seen.y, weight * seen.z, 0 };
  return KeptIf(counts, pull);
}

// Two vectors whose outer product is summed over the samples. For moments they are a pull and (position - pivot, 1).
// Otherwise both are (fixed - pivot, moving - pivot, fixed - moving, 1), or 0 for a sample that does not count.
CLREG_INLINE void
FactorsOf(CLREG_QUAD sample,
          CLREG_QUAD seen,
          CLREG_OF_FLOAT(Point) pivot,
          int          forMoments,
          CLREG_QUAD * left,
          CLREG_QUAD * right)
{
  const CLREG_QUAD place = { sample.x - pivot.x, sample.y - pivot.y, sample.z - pivot.z, 1 };
  const CLREG_QUAD values = { sample.w - pivot.x, seen.w - pivot.y, sample.w - seen.w, 1 };
  const CLREG_QUAD nothing = { 0, 0, 0, 0 };
  if (forMoments)
  {
    *left = seen;
    *right = place;
  }
  else if (seen.w != CLREG_UNSEEN)
  {
    *left = *right = values;
  }
  else
  {
    *left = *right = nothing;
  }
}

CLREG_NAMESPACE_END
#endif
