#ifndef clregLinearStage_h
#define clregLinearStage_h

#include "Images/Pair.h"
#include "Initialization/Starts.h"

namespace clreg
{
/** Fits the map that follows `initial`, from the identity unless `choosesStart`. Nothing is returned if the images
 * overlap under no start. */
std::optional<Start>
FitLinear(const Pair & pair, const Stage & stage, const PackedChain & initial, bool choosesStart);
} // namespace clreg

#endif
