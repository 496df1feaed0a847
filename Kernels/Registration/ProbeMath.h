// Two images' values and gradients at scattered voxels of one grid.
#ifndef clregProbeMath_h
#define clregProbeMath_h

#include "SampleMath.h"
#include "Voxel.h"

CLREG_NAMESPACE_BEGIN

// Prepared values that differ by no more are one value, but for the rounding of a blur.
#define CLREG_FLAT_WITHIN 2e-6F

#define CLREG_PROBES_PER_BLOCK 256

CLREG_STRUCT(ProbeRule)
{
  Extent size;
  int    step, count; // Every so many voxels.
  float  perSpacing[3];
  Extent blocks; // If not 0, the image is cut into so many, and each block of probes lies in one that is held out.
};

// A quarter of the blocks are held out: those whose indices are all even, or all odd.
CLREG_INLINE int
IsHeldOut(Extent at, Extent size, Extent blocks)
{
  const int odd = at.x * blocks.x / size.x % 2 + at.y * blocks.y / size.y % 2 + at.z * blocks.z / size.z % 2;
  return odd == 0 || odd == 3;
}

CLREG_INLINE void
MaskBlocksAt(Voxel voxel, Extent blocks, int keepsHeldOut, CLREG_GLOBAL const float * mask, CLREG_GLOBAL float * kept)
{
  kept[voxel.offset] = IsHeldOut(voxel.at, voxel.size, blocks) != keepsHeldOut ? 0 : (mask ? mask[voxel.offset] : 1);
}

// Of the blocks with even indices. As many again with odd ones follow, of which some may lie beyond the image.
CLREG_INLINE int
EvenBlocks(Extent blocks)
{
  return (blocks.x + 1) / 2 * ((blocks.y + 1) / 2) * ((blocks.z + 1) / 2);
}

// Where a probe lies along an axis.
CLREG_INLINE int
ProbedVoxel(const ProbeRule * rule, int index, int axis)
{
  const int length = AlongAxis(rule->size, axis);
  if (rule->blocks.x == 0)
  {
    return index * rule->step / StrideAlong(rule->size, axis) % length;
  }
  const Extent pairs = { (rule->blocks.x + 1) / 2, (rule->blocks.y + 1) / 2, (rule->blocks.z + 1) / 2 };
  const int    number = index / CLREG_PROBES_PER_BLOCK;
  const int block = number / StrideAlong(pairs, axis) % AlongAxis(pairs, axis) * 2 + number / EvenBlocks(rule->blocks);
  const int across = AlongAxis(rule->blocks, axis);
  const int first = (block * length + across - 1) / across;
  const int end = ((block + 1) * length + across - 1) / across;
  return first + (int)(Jitter((Unsigned)(3 * index + axis)) * (float)(end - first));
}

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
  int       at[3] = { ProbedVoxel(rule, index, 0), ProbedVoxel(rule, index, 1), ProbedVoxel(rule, index, 2) };
  int       n = at[0] + at[1] * strides[1] + at[2] * strides[2];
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
