#pragma once

#include "clregPlan.h"

namespace clreg
{
/** What a search over all positions finds in two images. It is the same whatever is then fitted. */
struct Survey
{
  Ignored   fixedIgnored{};
  Ignored   movingIgnored{};
  AffineMap best{};                ///< To about a voxel of a coarse level.
  double    alignment = 0;         ///< Of the edges there.
  double    runnerUpRatio = 0;     ///< The score of the best other position, as a share of this one's.
  double    mirroredAlignment = 0; ///< Under the best reflection, if its mutual information is no worse.
  bool      areSmooth = false; ///< The images are unlike, and have too few edges for a weak alignment to mean anything.
};
} // namespace clreg
