#pragma once

#include "Auto/Planner.h"
#include "Quality/Relation.h"

// Choices between fits, by measures that the fits did not see, or not on that level.
namespace clreg
{
/** What to believe when the images say nothing: the headers, or the centres. */
struct PlausibleStart
{
  Start    start;
  Evidence evidence;
};

PlausibleStart
PlausibleStartOf(const Pair & pair);

/** Whether a linear fit gains enough over the plausible start for the voxels that it `moved` from it. */
bool
LinearFitHelps(double moved, const Evidence & evidence, const Evidence & plausible, bool deforms);

struct DeformationChoice
{
  Stage stage;
  bool  skipsLinear = false; ///< It does as well from the headers as from the linear fit.
};

/** Completes a deformation that has no terms, after trying those that it could have on the coarse levels. `none` is the
 * evidence under `before`. */
DeformationChoice
ChooseDeformation(const Pair &                 pair,
                  const RegistrationSettings & settings,
                  const Stage &                open,
                  const PackedChain &          before,
                  const Evidence &             none,
                  bool                         maySkipLinear);

/** More is asked of one that follows a guess, since the measures that found no linear map will mislead it too. */
bool
DeformationHelps(const Evidence & before, const Evidence & after, bool followsGuess);
} // namespace clreg
