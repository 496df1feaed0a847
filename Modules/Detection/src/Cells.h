#pragma once

#include "GICOV.h"

namespace clreg
{
/** Fills `maps`, and returns the dilation of their strengths, which a peak equals. */
Buffer
ScoreAndDilate(const Executor & executor, const PixelBuffer & input, const Rings & rings, ScoreMaps & maps);
} // namespace clreg
