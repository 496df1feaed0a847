// Metrics of the means, variances and covariance of a fixed value a and a warped value b over all counted voxels.
// Each is scaled to a sum over the voxels, and higher is better.
#ifndef clregMomentMath_h
#define clregMomentMath_h
#include "CorrelationMath.h"
CLREG_NAMESPACE_BEGIN

#define CLREG_MOMENTS 6 // The count, and the sums of a, b, a a, b b and a b.
#define CLREG_MOMENT_BLOCK 4096
#define CLREG_MOMENT_CENTRE 0.5F // Taken from both values, so that float sums of squares lose less.

#define CLREG_RELATIVE_SQUARES 0 // CLREG_SQUARES over the variance of a.
#define CLREG_CORRELATION 1
#define CLREG_SQUARES 2 // Minus the mean of (a - gain b - offset)^2.
#define CLREG_MEAN 3    // Of b. It has only a value.

CLREG_STRUCT(MomentRule)
{
  int   kind;
  float gain, offset;
};

CLREG_STRUCT(MomentFit)
{
  float  value;
  float  count;
  Triple derivative;   // The derivative of value * count by a voxel's b is p * a + q * b + r.
  float  gain, offset; // Give b the mean and the variance of a.
};

CLREG_INLINE float
MomentTerm(int moment, float fixed, float warped)
{
  const float a = fixed - CLREG_MOMENT_CENTRE;
  const float b = warped - CLREG_MOMENT_CENTRE;
  const float first = moment == 0 ? 1 : (moment % 2 == 1 ? a : b);
  const float second = moment < 3 ? 1 : (moment == 3 ? a : b);
  return fixed >= 0 ? first * second : 0;
}

CLREG_INLINE MomentFit
FitMoments(MomentRule rule, const float * sums)
{
  const float share = 1 / AtLeast(sums[0], 1.0F);
  const float a = sums[1] * share;
  const float b = sums[2] * share;
  const float varianceA = AtLeast(sums[3] * share - a * a, 1e-8F);
  const float varianceB = AtLeast(sums[4] * share - b * b, 1e-8F);
  const float covariance = sums[5] * share - a * b;
  const float meanA = a + CLREG_MOMENT_CENTRE;
  const float meanB = b + CLREG_MOMENT_CENTRE;
  const float gain = Sqrt(varianceA / varianceB);
  if (rule.kind == CLREG_CORRELATION)
  {
    const float     p = 1 / Sqrt(varianceA * varianceB);
    const float     q = -p * covariance / varianceB;
    const MomentFit fit = { covariance * p, sums[0], { p, q, -p * meanA - q * meanB }, gain, meanA - gain * meanB };
    return fit;
  }
  const float     bias = meanA - rule.gain * meanB - rule.offset;
  const float     squares = varianceA - 2 * rule.gain * covariance + rule.gain * rule.gain * varianceB + bias * bias;
  const float     unit = rule.kind == CLREG_SQUARES ? 1 : varianceA;
  const float     p = 2 * rule.gain / unit;
  const MomentFit fit = { rule.kind == CLREG_MEAN ? meanB : -squares / unit,
                          sums[0],
                          { p, -p * rule.gain, -p * rule.offset },
                          gain,
                          meanA - gain * meanB };
  return fit;
}

CLREG_NAMESPACE_END
#endif
