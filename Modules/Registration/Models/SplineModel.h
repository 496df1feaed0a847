#pragma once

#include "Images/Pair.h"

namespace clreg
{
/** Fits the links of each level, each of which goes at the front of the chain. */
void
FitSplines(const Pair & pair, const Stage & stage, PackedChain & chain);
} // namespace clreg
