#pragma once

#include "Images/Pair.h"

namespace clreg
{
/** The line that best takes moving values to fixed ones, and the variance that it leaves. */
struct IntensityLine
{
  double gain = 1;
  double offset = 0;
  double residual = 1;
  double bend = 1;    ///< The part of it that is left between values of equal rank.
  double shading = 1; ///< The part of it that changes slowly from place to place.
  double correlation = 0;
};

IntensityLine
IntensityLineUnder(const Pair & pair, const PackedChain & chain);
} // namespace clreg
