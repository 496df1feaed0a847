#pragma once

#include "Images/Inputs.h"
#include "Initialization/Race.h"

namespace clreg
{
/** Finds the start, unless there is an `initial` chain, and what is best ignored of either image. The result is the
 * images prepared with that left out. */
std::pair<Placement, Pair>
Initialize(const Inputs & inputs, const Pair & whole, TransformKind model, const PackedChain * initial);
} // namespace clreg
