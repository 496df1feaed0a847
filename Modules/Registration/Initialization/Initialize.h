#pragma once

#include "Models/Deformation.h"
#include "Plan/Planner.h"

namespace clreg
{
/** Sets `total` to the plan's start. The best start is found by running the first stage's first level from each, so the
 * plan gets the winner, `total` its fit, and the result is the number of that stage's levels that are done. */
std::size_t
Initialize(const Pair & pair, const Planner & planner, Plan & plan, Deformation & total);
} // namespace clreg
