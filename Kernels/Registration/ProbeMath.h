// Two images' values and gradients at scattered voxels of one grid.
#ifndef clregProbeMath_h
#define clregProbeMath_h

#include "Portable.h"

CLREG_NAMESPACE_BEGIN

// Prepared values that differ by no more are one value, but for the rounding of a blur.
#define CLREG_FLAT_WITHIN 2e-6F

CLREG_STRUCT(ProbeRule)
{
  Extent size;
  int    step, count; // Every so many voxels.
  float  perSpacing[3];
};

CLREG_STRUCT(Probe)
{
  float fixed; // Negative if the voxel does not count.
  float warped;
  float ofFixed[3]; // Gradients, by differences between the neighbours that count.
  float ofWarped[3];
};

// `warped` is negative beyond the moving image. The masks may be null.
CLREG_STRUCT(ProbedImages)
{
  CLREG_GLOBAL const float * fixed;
  CLREG_GLOBAL const float * warped;
  CLREG_GLOBAL const float * fixedMask;
  CLREG_GLOBAL const float * warpedMask;
};

CLREG_INLINE int
IsProbed(const ProbedImages * images, int n)
{
  return images->warped[n] > -0.5F && (!images->fixedMask || images->fixedMask[n] > 0) &&
         (!images->warpedMask || images->warpedMask[n] > 0);
}

// Probe `index` or, for a `side` from 1 to 6, the voxel two from it along an axis.
CLREG_INLINE Probe
ProbeAt(const ProbeRule * rule, const ProbedImages * images, int index, int side)
{
  const int size[3] = { rule->size.x, rule->size.y, rule->size.z };
  const int strides[3] = { 1, size[0], size[0] * size[1] };
  int       n = index * rule->step;
  int       at[3] = { n % size[0], n / size[0] % size[1], n / strides[2] };
  int       counts = 1;
  CLREG_UNROLL
  for (int axis = 0; axis < 3; ++axis)
  {
    const int shift = side == 2 * axis + 1 ? 2 : (side == 2 * axis + 2 ? -2 : 0);
    at[axis] += shift;
    n += shift * strides[axis];
    counts = counts && at[axis] >= 0 && at[axis] < size[axis];
  }
  Probe probe = { -1, 0, { 0, 0, 0 }, { 0, 0, 0 } };
  if (!counts || !IsProbed(images, n))
  {
    return probe;
  }
  probe.fixed = AtLeast(images->fixed[n], 0.0F);
  probe.warped = images->warped[n];
  CLREG_UNROLL
  for (int axis = 0; axis < 3; ++axis)
  {
    const int   before = at[axis] > 0 && IsProbed(images, n - strides[axis]) ? n - strides[axis] : n;
    const int   after = at[axis] + 1 < size[axis] && IsProbed(images, n + strides[axis]) ? n + strides[axis] : n;
    const float fixed = images->fixed[after] - images->fixed[before];
    const float warped = images->warped[after] - images->warped[before];
    probe.ofFixed[axis] = Abs(fixed) > CLREG_FLAT_WITHIN ? fixed * rule->perSpacing[axis] : 0;
    probe.ofWarped[axis] = Abs(warped) > CLREG_FLAT_WITHIN ? warped * rule->perSpacing[axis] : 0;
  }
  return probe;
}

#define CLREG_EDGE_SUMS 16
#define CLREG_PROBES_PER_BLOCK 256

// Where the sums over edges lie. A spread has the six entries of a symmetric matrix: the diagonal, then the rest.
enum
{
  SumOfCounted,
  SumOfWeights,
  SumOfParallel,
  SumOfSignedParallel,
  SumOfFixedSpread,
  SumOfWarpedSpread = SumOfFixedSpread + 6
};

// Compares the fixed image's edge at one probe with the warped image's at another. Each weighs as much as the
// geometric mean of the two gradients, so that flat regions say nothing.
CLREG_INLINE void
AddEdges(const Probe own, const Probe other, float * sums)
{
  float fixedSquare = 0;
  float warpedSquare = 0;
  float product = 0;
  CLREG_UNROLL
  for (int axis = 0; axis < 3; ++axis)
  {
    fixedSquare += own.ofFixed[axis] * own.ofFixed[axis];
    warpedSquare += other.ofWarped[axis] * other.ofWarped[axis];
    product += own.ofFixed[axis] * other.ofWarped[axis];
  }
  sums[SumOfCounted] += own.fixed >= 0 ? 1.0F : 0.0F;
  if (fixedSquare > 0 && warpedSquare > 0)
  {
    const float lengths = Sqrt(fixedSquare) * Sqrt(warpedSquare);
    const float cosine = product / lengths;
    const float weight = Sqrt(lengths);
    sums[SumOfWeights] += weight;
    sums[SumOfParallel] += weight * cosine * cosine;
    sums[SumOfSignedParallel] += weight * cosine * Abs(cosine);
    CLREG_UNROLL
    for (int entry = 0; entry < 6; ++entry)
    {
      const int row = entry % 3;
      const int column = (entry + entry / 3) % 3;
      sums[SumOfFixedSpread + entry] += weight / fixedSquare * own.ofFixed[row] * own.ofFixed[column];
      sums[SumOfWarpedSpread + entry] += weight / warpedSquare * other.ofWarped[row] * other.ofWarped[column];
    }
  }
}

CLREG_NAMESPACE_END
#endif
