#ifndef clregSplineStage_h
#define clregSplineStage_h

#include "Images/Pair.h"

namespace clreg
{
/** Fits the rounds' links, each of which goes at the front of the chain. */
void
FitSplines(const Pair & pair, const std::vector<SplineRound> & rounds, int dimension, PackedChain & chain);
} // namespace clreg

#endif
