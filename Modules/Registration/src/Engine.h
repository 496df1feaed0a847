#pragma once

#include "Images/Inputs.h"

namespace clreg
{
struct FittedChain : PackedChain
{
  std::size_t links = 0;
  Buffer      places{}; ///< If not empty, three planes of where the links take the fixed image's voxels.
};

/** Runs the settings' plan on `whole`, the images with nothing ignored, and fills in what the report says of the fit.
 * The result has the links, then the initial steps, then one map. There is none if the images do not overlap. */
std::optional<FittedChain>
RunPlan(const Inputs &               inputs,
        Pair                         whole,
        const RegistrationSettings & settings,
        const PackedChain &          initial,
        RegistrationReport &         report);
} // namespace clreg
