#pragma once

#include "Diagnostics/Relation.h"

namespace clreg
{
/** Where the images were found to lie, to about a voxel of a coarse level. */
struct Placement
{
  Start     start; ///< A matrix, or the headers if nothing made the images overlap.
  Relation  relation{};
  AffineMap unscaled{};         ///< The best rigid map.
  bool      isMirrored = false; ///< A reflection fits much better.
  double    rivalry = 0;        ///< The score of the best other placement, as a share of this one's.
  bool      isShaded = false;   ///< Linear fits do better on flattened images.
};

/** Lets guesses, the trials of a search and any `rivals` compete. `model` is the freest that the map may have.
 * `flattens` suits textures. */
Placement
Race(const Pair & given, TransformKind model, const std::vector<Start> & rivals = {}, bool flattens = false);
} // namespace clreg
