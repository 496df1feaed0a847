#pragma once

#include "Images/Pair.h"

namespace clreg
{
/** For the fixed and the moving image: its blank value, if it is blank where the other has many of its edges. */
std::array<std::optional<double>, 2>
BlanksUnder(const Pair & pair, const PackedChain & chain);
} // namespace clreg
