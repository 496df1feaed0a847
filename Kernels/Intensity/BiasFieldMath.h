// N4 (Tustison et al. 2010) on logarithms. A voxel counts if its weight is positive, and its value is its logarithm
// less the bias.
#ifndef clregBiasFieldMath_h
#define clregBiasFieldMath_h
#include "Voxel.h"
CLREG_NAMESPACE_BEGIN

enum
{
  MostBiasBins = 4096,
  BiasVoteBits = 19,        // A voxel's votes add up to 2^BiasVoteBits,
  BiasVotersPerGroup = 4096 // so that those of this many fit 32 bits.
};

CLREG_STRUCT(BiasBins)
{
  float lowest, binsPerValue; // Bin 0 is centred on `lowest`.
  int   count;
};

// Returns the sums of r and r^2, where 1 + r is the factor by which the bias fell, and the range of the values.
// `before` has the offset of the last voxel before each that counts. Stock ITK's lowest value leaves out any that is
// higher than all before it, which comes to taking only those that are no higher than the one before.
CLREG_INLINE Summands
SurveyBiasedVoxel(Voxel                      voxel,
                  CLREG_GLOBAL const float * logs,
                  CLREG_GLOBAL const float * weights,
                  CLREG_GLOBAL const int *   before,
                  CLREG_GLOBAL const float * earlier,
                  CLREG_GLOBAL const float * bias)
{
  const int n = voxel.offset;
  if (weights[n] <= 0)
  {
    return SummandsOf(0, 0, 0);
  }
  const float    value = logs[n] - bias[n];
  const float    change = ExpMinusOne(earlier[n] - bias[n]);
  const int      descends = before[n] >= 0 && value <= logs[before[n]] - bias[before[n]];
  const Summands survey = { change, change * change, 1, value, descends ? value : INFINITY };
  return survey;
}

// The lower of the two bins around a value, or -1 below the first. `t` is the upper one's share.
CLREG_INLINE int
BiasBinOf(BiasBins bins, float value, float * t)
{
  const float place = (value - bins.lowest) * bins.binsPerValue;
  const float bin = Clamp(Floor(place), 0.0F, (float)(bins.count - 2));
  *t = Clamp(place - bin, 0.0F, 1.0F);
  return place >= 0 ? (int)bin : -1;
}

CLREG_INLINE Unsigned
UpperBiasVote(float t)
{
  return (Unsigned)(int)Floor(MulAdd(t, (float)(1 << BiasVoteBits), 0.5F));
}

// The weighted part of a value that the sharpened histogram does not expect. Below the first bin stock ITK expects the
// last one's.
CLREG_INLINE void
FindBiasResidual(Voxel                      voxel,
                 BiasBins                   bins,
                 CLREG_GLOBAL const float * expected,
                 CLREG_GLOBAL const float * logs,
                 CLREG_GLOBAL const float * weights,
                 CLREG_GLOBAL const float * bias,
                 CLREG_GLOBAL float *       residuals)
{
  const int   n = voxel.offset;
  const float value = logs[n] - bias[n];
  float       t = 0;
  const int   bin = BiasBinOf(bins, value, &t);
  const float sharpened =
    bin < 0 ? expected[bins.count - 1] : MulAdd(t, expected[bin + 1] - expected[bin], expected[bin]);
  residuals[n] = weights[n] * (value - sharpened);
}

CLREG_NAMESPACE_END
#endif
