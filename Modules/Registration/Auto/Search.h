#pragma once

#include "Images/Starts.h"

// Maps to try when no guess is near. Images of one slice stay in their plane.
namespace clreg
{
/** The anchor, rotated every way about the pivot. */
std::vector<AffineMap>
RotationTrials(const Pair & pair, const Guesses & guesses);

/** Of the fixed image across the moving one. */
std::vector<AffineMap>
ShiftTrials(const Pair & pair);

/** From half the size to twice. */
std::vector<AffineMap>
ScaleTrials(const Pair & pair, const Guesses & guesses);

/** With axes of the moving image reversed. They only ever tell of a wrong header. */
std::vector<AffineMap>
MirrorTrials(const Pair & pair, const Guesses & guesses);
} // namespace clreg
