#pragma once

#include "Auto/RankStarts.h"
#include "Images/Inputs.h"
#include "Quality/Survey.h"

namespace clreg
{
struct PlacedPair
{
  Placement placement;
  Pair      pair; ///< With what is best ignored left out.

  Survey
  AsSurvey() const
  {
    return { pair.fixed.ignored,      pair.moving.ignored,         placement.start.matrix, placement.relation.alignment,
             placement.runnerUpRatio, placement.mirroredAlignment, placement.areSmooth };
  }
};

/** Finds the start, unless there is an `initial` chain, and what is best ignored of either image. */
PlacedPair
Place(const Inputs & inputs, const Pair & whole, TransformKind model, const PackedChain * initial = nullptr);
} // namespace clreg
