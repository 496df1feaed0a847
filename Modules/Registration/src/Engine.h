#pragma once

#include "Images/Pair.h"

namespace clreg
{
/** Runs the settings' plan, and fills in what the report says of the fit. `chain` holds the initial steps, and gets the
 * links in front of them and one map behind. Returns false if the images do not overlap. */
bool
RunPlan(const Pair & pair, const RegistrationSettings & settings, PackedChain & chain, RegistrationReport & report);
} // namespace clreg
