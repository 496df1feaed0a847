#pragma once

#include "Solver/Solver.h"

namespace clreg
{
/** Fits the links of each level, each of which goes at the front of the chain. Levels that have `consistency` fit the
 * reverse direction too. Levels that do not fit into the device's memory go in slabs. */
void
FitSplines(const Pair & pair, const Stage & stage, Fit & fit);

/** Stands in for a dropped stage, so that a transform has the form that was asked for. */
void
AddIdleLink(const Pair & pair, PackedChain & chain);
} // namespace clreg
