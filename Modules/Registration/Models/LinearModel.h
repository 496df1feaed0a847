#pragma once

#include "Images/Pair.h"
#include "Models/Deformation.h"

namespace clreg
{
/** With fewer samples that count, the images do not overlap. */
inline constexpr double FewestSamples = 32;

struct LinearFits
{
  std::vector<SampledFit> fits; ///< Of the first term, for each map.
  int                     drawnSamples;
};

/** Moves several maps at once, each of which follows `before`. */
LinearFits
FitMaps(const Pair &             pair,
        const Stage &            stage,
        const Level &            level,
        const PackedChain &      before,
        std::vector<AffineMap> & maps);

/** Fits `total.linear`. Returns false if the images do not overlap at the outset. */
bool
FitLinear(const Pair & pair, const Stage & stage, Deformation & total);
} // namespace clreg
