#pragma once

#include "Images/Pair.h"

// The pair with one level changed, for linear fits by mutual information.
namespace clreg
{
/** To fill [0, 1], if it is faint. Blur leaves a fine texture so little contrast that it would all fall in one bin. */
Pair
Stretched(Pair pair, int shrink);

/** Less its own blur, which takes shading out. */
Pair
WithoutShading(Pair pair, int shrink);
} // namespace clreg
