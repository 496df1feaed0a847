#pragma once

#include "Auto/Planner.h"
#include "Auto/RankStarts.h"

// The least deformation that the images support, by short trials that are scored on voxels which they did not see.
namespace clreg
{
struct ModelChoice
{
  Start                        start{};
  std::optional<TransformKind> linear{};      ///< None if the start is kept as it is.
  std::optional<Stage>         deformation{}; ///< Complete. None if the images support none.
  std::string                  reason{};      ///< What was chosen and why, for the report.
};

/** Among the headers or centres, a rigid map, an affine one, a stiff deformation and a free one, from where a search
 * placed the images. `open` is the deformable stage, with no terms. A metric that the settings name always deforms. */
ModelChoice
ChooseModel(const Pair & pair, const RegistrationSettings & settings, const Stage & open, const Placement & placement);

/** The same for a deformation after `before`, which stays. There is always one, unless it `mayBeNone`. */
ModelChoice
ChooseDeformation(const Pair &                 pair,
                  const RegistrationSettings & settings,
                  const Stage &                open,
                  const PackedChain &          before,
                  bool                         mayBeNone);
} // namespace clreg
