#pragma once

#include "Images/Pair.h"

namespace clreg
{
/** With fewer samples that count, the images do not overlap. */
inline constexpr double FewestSamples = 32;

/** One stage, with nothing left open, to be fitted to one pair of images. */
struct Problem
{
  Pair                   pair;
  Stage                  stage;
  PackedChain            before{};       ///< What has been fitted so far. A deformation's links go in front of it.
  std::vector<AffineMap> starts{};       ///< Of a linear stage: the maps to move, each of which follows `before`.
  bool                   isTimed = true; ///< Each level is a phase of the report, with its cost.
};

struct Fit
{
  PackedChain             chain;             ///< `before`, with a deformation's links.
  std::vector<AffineMap>  maps{};            ///< Where the starts ended. One that loses the overlap stops before that.
  std::vector<SampledFit> similarities{};    ///< Of each map, by the first term on the last level.
  int                     drawnSamples = 0;  ///< On that level.
  bool                    overlapped = true; ///< Whether the first map did on the first level.
  std::size_t             slabs = 1;         ///< The most that a level was cut into, for want of memory.
  PackedChain             reverse{}; ///< The links and the map that were fitted the other way, if any level did that.
};

/** Fits the problem as it stands, and chooses nothing. Its starts share every launch, and so do the problems of all the
 * registrations in a batch. */
Fit
Solve(const Problem & problem);
} // namespace clreg
