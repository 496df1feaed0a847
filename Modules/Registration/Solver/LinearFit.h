#pragma once

#include "Solver/Solver.h"

namespace clreg
{
/** Moves all of `fit.maps` on one level of a linear stage, and notes how well each ends. */
void
FitLinearLevel(const Problem & problem, const Level & level, Fit & fit);
} // namespace clreg
