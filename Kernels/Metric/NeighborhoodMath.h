// ANTs' neighbourhood correlation (Avants et al. 2008) at the samples of PairMetricMath.h, which lie on voxels.
// A window holds means and centred sums, pooled axis by axis, since raw sums of squares would cancel in float.
#ifndef clregNeighborhoodMath_h
#define clregNeighborhoodMath_h
#include "PairMetricMath.h"
#include "Voxel.h"
CLREG_NAMESPACE_BEGIN

CLREG_STRUCT(Neighborhood)
{
  CLREG_QUAD means; // Of the fixed and the moving values, and then their count.
  CLREG_QUAD sums;  // Fixed by fixed, moving by moving, and fixed by moving.
};

CLREG_INLINE Voxel
VoxelOfSample(CLREG_QUAD sample, Extent size)
{
  const Extent at = { (int)sample.x, (int)sample.y, (int)sample.z };
  const Voxel  voxel = { at, size, (at.z * size.y + at.y) * size.x + at.x };
  return voxel;
}

// `means` starts as zeros.
CLREG_INLINE void
SpreadSample(Voxel                           sample,
             Extent                          size,
             CLREG_GLOBAL const CLREG_QUAD * samples,
             CLREG_GLOBAL const CLREG_QUAD * seen,
             CLREG_GLOBAL CLREG_QUAD *       means)
{
  const CLREG_QUAD own = { samples[sample.offset].w, seen[sample.offset].w, 1, 0 };
  if (own.y != CLREG_UNSEEN)
  {
    means[VoxelOfSample(samples[sample.offset], size).offset] = own;
  }
}

// About the first part that counts, which leaves a flat window exactly flat. Single voxels have no `sums`.
CLREG_INLINE Neighborhood
PooledAlong(
  Voxel voxel, int axis, int radius, CLREG_GLOBAL const CLREG_QUAD * means, CLREG_GLOBAL const CLREG_QUAD * sums)
{
  const int before = AlongAxis(voxel.at, axis);
  const int after = AlongAxis(voxel.size, axis) - 1 - before;
  float     count = 0;
  float     pivot[2] = { 0, 0 };
  float     first[2] = { 0, 0 };
  float     second[3] = { 0, 0, 0 };
  for (int step = before < radius ? -before : -radius; step <= radius && step <= after; ++step)
  {
    const int        offset = voxel.offset + step * StrideAlong(voxel.size, axis);
    const CLREG_QUAD part = means[offset];
    const CLREG_QUAD within = KeptIf(sums != CLREG_NO_BUFFER, (sums ? sums : means)[offset]);
    pivot[0] = count > 0 ? pivot[0] : part.x;
    pivot[1] = count > 0 ? pivot[1] : part.y;
    const float a = part.x - pivot[0];
    const float b = part.y - pivot[1];
    count += part.z;
    first[0] += part.z * a;
    first[1] += part.z * b;
    second[0] += MulAdd(part.z * a, a, within.x);
    second[1] += MulAdd(part.z * b, b, within.y);
    second[2] += MulAdd(part.z * a, b, within.z);
  }
  const float        a = first[0] / AtLeast(count, 1.0F);
  const float        b = first[1] / AtLeast(count, 1.0F);
  const Neighborhood pooled = { { pivot[0] + a, pivot[1] + b, count, 0 },
                                { second[0] - first[0] * a, second[1] - first[1] * b, second[2] - first[0] * b, 0 } };
  return pooled;
}

CLREG_INLINE void
PoolWindow(Voxel                           voxel,
           int                             axis,
           int                             radius,
           CLREG_GLOBAL const CLREG_QUAD * means,
           CLREG_GLOBAL const CLREG_QUAD * sums,
           CLREG_GLOBAL CLREG_QUAD *       pooledMeans,
           CLREG_GLOBAL CLREG_QUAD *       pooledSums)
{
  const Neighborhood pooled = PooledAlong(voxel, axis, radius, means, sums);
  pooledMeans[voxel.offset] = pooled.means;
  pooledSums[voxel.offset] = pooled.sums;
}

// Pools along z, and turns what the sample has seen into its pull. Returns its correlation and its count. As in stock
// ITK, a flat window scores 1, and only the sample's own window pulls it.
CLREG_INLINE Summands
PullByWindow(Voxel                           sample,
             Extent                          size,
             int                             radius,
             float                           epsilon,
             CLREG_GLOBAL const CLREG_QUAD * means,
             CLREG_GLOBAL const CLREG_QUAD * sums,
             CLREG_GLOBAL const float *      repeats,
             CLREG_GLOBAL const CLREG_QUAD * samples,
             CLREG_GLOBAL CLREG_QUAD *       seen)
{
  const CLREG_QUAD own = seen[sample.offset];
  const CLREG_QUAD none = { 0, 0, 0, 0 };
  if (own.w == CLREG_UNSEEN)
  {
    seen[sample.offset] = none;
    return SummandsOf(0, 0, 0);
  }
  const Voxel        voxel = VoxelOfSample(samples[sample.offset], size);
  const Neighborhood window = PooledAlong(voxel, 2, radius, means, sums);
  const float        count = repeats ? repeats[voxel.offset] : 1;
  const float        gain = window.sums.z / window.sums.y;
  const float        residual = samples[sample.offset].w - window.means.x - gain * (own.w - window.means.y);
  const float        weight = count * 2 * gain / window.sums.x * residual;
  const CLREG_QUAD   pull = { weight * own.x, weight * own.y, weight * own.z, 0 };
  seen[sample.offset] = KeptIf(window.sums.x > epsilon && window.sums.y > epsilon, pull);
  const float correlation = Abs(window.sums.x * window.sums.y) > epsilon ? gain * (window.sums.z / window.sums.x) : 1;
  return SummandsOf(count * correlation, count, 0);
}

CLREG_NAMESPACE_END
#endif
