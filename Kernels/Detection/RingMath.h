// The gradient inverse coefficient of variation: how steadily the gradient points out of a circle or a sphere.
#ifndef clregRingMath_h
#define clregRingMath_h
#include "Finite.h"
#include "Portable.h"
CLREG_NAMESPACE_BEGIN

// The outward direction of a sample, and its offset from the centre in voxels.
CLREG_STRUCT(RingSample)
{
  float x, y, z;
  int   offset;
};

CLREG_STRUCT(Scoring)
{
  int    rings, samples; // Samples on each ring.
  Extent reach;          // Of the widest ring.
  int    margin;         // Pixels this near an edge score 0.
  float  firstRadius, radiusStep;
  float  varianceFloor;
  float  edgeDiscount; // At 1, a ring that an edge cuts scores only its share.
  int    squares;
  float  brightWeight, darkWeight; // Take a negative and a positive score to a strength.
};

// Central inside, one-sided at the ends, and 0 where it is not finite.
CLREG_INLINE float
DerivativeAlong(CLREG_GLOBAL const float * voxel, int stride, int at, int length, float perStep)
{
  const int   before = at > 0 ? 1 : 0;
  const int   after = at + 1 < length ? 1 : 0;
  const float derivative =
    (voxel[after * stride] - voxel[-before * stride]) * (before + after == 2 ? 0.5F * perStep : perStep);
  return CLREG_FINITE(derivative) ? derivative : 0;
}

// A sphere around a corner keeps an eighth of its samples. Less than that says nothing.
CLREG_INLINE float
RingScore(float sum, float squares, float count, Scoring scoring)
{
  const float mean = sum / count;
  const float variance = AtLeast((squares - sum * mean) / (count - 1), 0.0F) + scoring.varianceFloor;
  const float score = scoring.squares != 0 ? mean * mean / variance : mean / Sqrt(variance);
  const float share = 1 - scoring.edgeDiscount * (1 - count / (float)scoring.samples);
  return 8 * count >= (float)scoring.samples && CLREG_FINITE(score) ? share * score : 0;
}

CLREG_INLINE float
StrengthOf(float score, Scoring scoring)
{
  return score * (score < 0 ? scoring.brightWeight : scoring.darkWeight);
}

CLREG_STRUCT(Peak)
{
  int   voxel;
  float score, radius;
};

CLREG_NAMESPACE_END
#endif
