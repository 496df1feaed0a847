#pragma once

#include "Quality/Relation.h"

namespace clreg
{
/** Where the images were found to lie, to about a voxel of a coarse level. */
struct Placement
{
  Start     start; ///< A matrix, or the headers if nothing made the images overlap.
  Relation  relation{};
  AffineMap unscaled{};             ///< The best rigid map.
  double    mirroredAlignment = 0;  ///< As in Survey.
  double    runnerUpRatio = 0;      ///< Likewise.
  bool      isShaded = false;       ///< Linear fits do better with shading taken out.
  bool      hasOneContrast = false; ///< Plainly, or beneath noise. Mutual information then needs no help from edges.
  bool      areSmooth = false;      ///< As in Survey.

  /** Whether the edges align here, and clearly less anywhere else. */
  bool
  StandsOut() const;

  /** Whether like edges peak here, and no other place comes near. */
  bool
  IsConfirmed() const;
};

/** Fits guesses, the trials of a search and any `further` starts in three rounds, each of which keeps the best. `model`
 * is the freest that the map may have. */
Placement
RankStarts(const Pair & given, TransformKind model, const std::vector<Start> & further = {});
} // namespace clreg
