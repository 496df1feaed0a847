#pragma once

#include "Images/Pair.h"

namespace clreg
{
/** Fits the links of each level, each of which goes at the front of the chain. Levels that have `consistency` fit the
 * reverse direction too. Levels that do not fit into the device's memory go in slabs. Returns the most that any had. */
std::size_t
FitSplines(const Pair & pair, const Stage & stage, PackedChain & chain);

/** Stands in for a dropped stage, so that a transform has the form that was asked for. */
void
AddIdleLink(const Pair & pair, PackedChain & chain);
} // namespace clreg
