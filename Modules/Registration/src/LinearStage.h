#ifndef clregLinearStage_h
#define clregLinearStage_h

#include "Pair.h"
#include "Starts.h"

namespace clreg
{
/** Fits the map that follows `initial`. The first round runs from every start, and the rest from the best of them.
 * Nothing is returned if the images overlap under none. */
std::optional<Start>
FitLinear(const Pair & pair, const PackedChain & initial, std::vector<Start> starts);
} // namespace clreg

#endif
