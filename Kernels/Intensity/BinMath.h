// Finds a pixel's bin exactly, for any edges, without doubles. A float guesses it, and only a pixel that the guess puts
// near an edge is looked up among `starts`: the lowest pixel of each bin, then the highest pixel of the last.
#ifndef clregBinMath_h
#define clregBinMath_h
#include "Finite.h"
#include "Portable.h"
CLREG_NAMESPACE_BEGIN

CLREG_STRUCT(Binning)
{
  float low, binsPerUnit;
  float sureFrom, sureTo; // The part of a bin, without these ends, where a guess is right.
  int   bins;
};

// The host finds the sure part with this, so a device must round it alike.
CLREG_INLINE float
PositionAmongBins(float value, Binning binning)
{
  return Clamp((value - binning.low) * binning.binsPerUnit, 0.0F, (float)binning.bins);
}

// -1 where it may be wrong.
CLREG_INLINE int
GuessBin(float value, Binning binning)
{
  const float position = PositionAmongBins(value, binning);
  const int   bin = (int)AtMost(position, (float)(binning.bins - 1));
  const float within = position - (float)bin;
  return within > binning.sureFrom && within < binning.sureTo ? bin : -1;
}

CLREG_FOR_PIXEL
CLREG_INLINE int
SearchBins(PIXEL value, CLREG_GLOBAL const PIXEL * starts, int bins)
{
  int bin = 0;
  while (bins > 1)
  {
    const int lower = bins / 2;
    bin += starts[bin + lower] <= value ? lower : 0;
    bins -= lower;
  }
  return bin;
}

// For a doubtful guess. Whole images can lie on an edge, so the two bins beside the nearest one are tried first.
CLREG_FOR_PIXEL
CLREG_INLINE int
SettleBin(PIXEL value, Binning binning, CLREG_GLOBAL const PIXEL * starts)
{
  const int edge = (int)Clamp(PositionAmongBins((float)value, binning) + 0.5F, 1.0F, (float)(binning.bins - 1));
  const int isBelow = value < starts[edge];
  const int isNear =
    isBelow ? edge == 1 || starts[edge - 1] <= value : edge + 1 >= binning.bins || value < starts[edge + 1];
  return isNear ? edge - isBelow : SearchBins(value, starts, binning.bins);
}

// Values beyond the range fall in the end bins.
CLREG_FOR_PIXEL
CLREG_INLINE int
BinOf(PIXEL value, Binning binning, CLREG_GLOBAL const PIXEL * starts)
{
  const int guess = GuessBin((float)value, binning);
  return guess >= 0 ? guess : SettleBin(value, binning, starts);
}

CLREG_FOR_PIXEL
CLREG_INLINE int
IsFinitePixel(PIXEL value)
{
  return CLREG_FINITE(value);
}

CLREG_NAMESPACE_END
#endif
