// Fits a stack of volumes to one reference by inverse compositional Gauss-Newton (Baker and Matthews 2004): the
// derivatives are the reference's, so a volume is only sampled.
#ifndef clregSeriesMath_h
#define clregSeriesMath_h
#include "PairMetricMath.h"
#include "Voxel.h"
CLREG_NAMESPACE_BEGIN

// Where each of a volume's sums lies. The last twelve are the gradient by the entries of its map.
enum
{
  SumOfWeights,
  SumOfFixed,
  SumOfMoving,
  SumOfFixedSquares,
  SumOfMovingSquares,
  SumOfProducts,
  SumOfResiduals,
  SumOfGradient,
  MatchSums = SumOfGradient + 12
};

CLREG_STRUCT(EdgeSample)
{
  float at[3], value, gradient[3], unused;
};

CLREG_STRUCT(StackedVolume)
{
  CLREG_OF_FLOAT(PointMap) toIndex;
  float offset, perGain; // Take its values to the reference's.
  float outlierRate;     // Of Cauchy's weight 1 / (1 + rate r^2), for a residual r.
  int   isActive;
};

// Fades out over one voxel, and is 0 nearer than `margin` - 1 to the edge, where smoothing has made values up.
CLREG_INLINE float
EdgeFade(float x, int size, int margin)
{
  return Clamp(AtMost(x, (float)(size - 1) - x) + (float)(1 - margin), 0.0F, 1.0F);
}

// The voxel's x is a run of samples, and its y a volume.
CLREG_INLINE void
MatchRun(Voxel                              voxel,
         Extent                             size,
         Extent                             margins,
         int                                count,
         CLREG_GLOBAL const EdgeSample *    samples,
         CLREG_GLOBAL const float *         stack,
         CLREG_GLOBAL const StackedVolume * volumes,
         CLREG_GLOBAL float *               partials)
{
  const StackedVolume volume = volumes[voxel.at.y];
  const int           first = voxel.at.y * size.x * size.y * size.z;
  const int           run = volume.isActive ? (count + voxel.size.x - 1) / voxel.size.x : 0;
  float               sums[MatchSums] = { 0 };
  for (int n = voxel.at.x * run; n < count && n < (voxel.at.x + 1) * run; ++n)
  {
    const EdgeSample sample = samples[n];
    const CLREG_OF_FLOAT(Point) p = MapPoint(&volume.toIndex, sample.at[0], sample.at[1], sample.at[2]);
    const float seen = (ValueAt(stack + first, size, p.x, p.y, p.z) - volume.offset) * volume.perGain;
    const int   isFinite = Abs(seen) < 1e15F;
    const float moving = isFinite ? seen : 0;
    const float residual = moving - sample.value;
    const float weight = (float)isFinite * EdgeFade(p.x, size.x, margins.x) * EdgeFade(p.y, size.y, margins.y) *
                         EdgeFade(p.z, size.z, margins.z) / (1 + volume.outlierRate * residual * residual);
    sums[SumOfWeights] += weight;
    sums[SumOfFixed] += weight * sample.value;
    sums[SumOfMoving] += weight * moving;
    sums[SumOfFixedSquares] += weight * sample.value * sample.value;
    sums[SumOfMovingSquares] += weight * moving * moving;
    sums[SumOfProducts] += weight * moving * sample.value;
    sums[SumOfResiduals] += weight * residual * residual;
    CLREG_UNROLL
    for (int row = 0; row < 3; ++row)
    {
      const float pull = weight * residual * sample.gradient[row];
      sums[SumOfGradient + 4 * row] += pull * sample.at[0];
      sums[SumOfGradient + 4 * row + 1] += pull * sample.at[1];
      sums[SumOfGradient + 4 * row + 2] += pull * sample.at[2];
      sums[SumOfGradient + 4 * row + 3] += pull;
    }
  }
  for (int n = 0; n < MatchSums; ++n)
  {
    partials[voxel.offset * MatchSums + n] = sums[n];
  }
}

// The voxel's x is a sum, and its y a volume.
CLREG_INLINE void
AddRuns(Voxel voxel, int runs, CLREG_GLOBAL const float * partials, CLREG_GLOBAL float * sums)
{
  float sum = 0;
  for (int run = 0; run < runs; ++run)
  {
    sum += partials[(voxel.at.y * runs + run) * MatchSums + voxel.at.x];
  }
  sums[voxel.offset] = sum;
}

// Adds each volume that has a finite value there to the voxel's sum and count.
CLREG_INLINE void
AddStackAt(Voxel                              voxel,
           Extent                             size,
           int                                count,
           CLREG_GLOBAL const float *         stack,
           CLREG_GLOBAL const StackedVolume * volumes,
           CLREG_GLOBAL float *               sums,
           CLREG_GLOBAL float *               counts)
{
  for (int n = 0; n < count; ++n)
  {
    const CLREG_OF_FLOAT(PointMap) toIndex = volumes[n].toIndex;
    const CLREG_OF_FLOAT(Point) p = MapPoint(&toIndex, (float)voxel.at.x, (float)voxel.at.y, (float)voxel.at.z);
    const int   first = n * size.x * size.y * size.z;
    const float value = ValueAt(stack + first, size, p.x, p.y, p.z);
    const int   isSeen = IsInside(WholeBox(size), p.x, p.y, p.z) & (Abs(value) < INFINITY);
    sums[voxel.offset] += isSeen ? value : 0;
    counts[voxel.offset] += (float)isSeen;
  }
}

CLREG_NAMESPACE_END
#endif
