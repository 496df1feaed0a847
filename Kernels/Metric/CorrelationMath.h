// Local correlation: the sum over voxels of c = (cov + bonus)^2 / ((var a + floor) (var b + floor)) in a box window
// around each or, with an emphasis e, of log(1 - e c) / log(1 - e).
// Voxels where the fixed value a is negative are in no window; there the warped value b must be 0.
// One pass over the windows fits them, and a second gathers each voxel's derivative from those around it.
#ifndef clregCorrelationMath_h
#define clregCorrelationMath_h
#include "Logarithm.h"
CLREG_NAMESPACE_BEGIN

#define CLREG_WINDOW_RADIUS 2 // The largest.

CLREG_STRUCT(Triple)
{
  float p, q, r;
};

CLREG_STRUCT(CorrelationRule)
{
  float varianceFloor;
  float bonus; // With 0, a floor rewards steepening b. With the floor itself, equal images score most.
  float emphasis;
  float slope;  // Of a window's term by c, at c = 0.
  int   radius; // 1 or 2.
};

CLREG_INLINE Triple
SumOfTriples(Triple a, Triple b)
{
  const Triple sum = { a.p + b.p, a.q + b.q, a.r + b.r };
  return sum;
}

CLREG_INLINE Triple
FixedTerms(float a)
{
  const float  counted = AtLeast(a, 0.0F);
  const Triple terms = { a >= 0 ? 1.0F : 0.0F, counted, counted * counted };
  return terms;
}

// 1 / count, the mean, and 1 / (variance + floor), which is 0 for a window around a voxel that is left out.
CLREG_INLINE Triple
FixedStatistics(Triple sums, float a, float varianceFloor)
{
  const float  share = 1 / AtLeast(sums.p, 1.0F);
  const float  mean = sums.q * share;
  const float  precision = 1 / (AtLeast(sums.r * share - mean * mean, 0.0F) + varianceFloor);
  const Triple statistics = { share, mean, a >= 0 ? precision : 0 };
  return statistics;
}

CLREG_INLINE Triple
MovingTerms(float a, float b)
{
  const Triple terms = { b, b * b, a * b };
  return terms;
}

CLREG_STRUCT(WindowFit)
{
  float  correlation;
  Triple derivative; // The window's derivative by a voxel's b is p * a + q * b + r.
};

CLREG_INLINE WindowFit
FitWindow(Triple sums, Triple fixed, CorrelationRule rule)
{
  const float     mean = sums.p * fixed.p;
  const float     covariance = sums.r * fixed.p - fixed.q * mean + rule.bonus;
  const float     gain = covariance / (AtLeast(sums.q * fixed.p - mean * mean, 0.0F) + rule.varianceFloor);
  const float     correlation = gain * covariance * fixed.r;
  const float     byFixed = 2 * gain * fixed.r * fixed.p * rule.slope / (1 - rule.emphasis * AtMost(correlation, 1.0F));
  const float     byMoving = -byFixed * gain;
  const WindowFit fit = { correlation, { byFixed, byMoving, -byFixed * fixed.q - byMoving * mean } };
  return fit;
}

CLREG_INLINE float
WindowValue(float correlation, CorrelationRule rule)
{
  const float emphasised = -LogOfPositive(1 - rule.emphasis * AtMost(correlation, 1.0F)) * rule.slope / rule.emphasis;
  return rule.emphasis > 0 ? emphasised : correlation;
}

CLREG_INLINE float
CorrelationDerivative(Triple coefficientSums, float a, float b)
{
  const float derivative = coefficientSums.p * a + coefficientSums.q * b + coefficientSums.r;
  return a >= 0 ? derivative : 0;
}

CLREG_NAMESPACE_END
#endif
