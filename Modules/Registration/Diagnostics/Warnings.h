#pragma once

#include "Diagnostics/Relation.h"

namespace clreg
{
/** Resampling and a metric other than mutual information each cost it a little. */
inline constexpr double LeastKeptSimilarity = 0.95;

/** The deformation's change of volume, beyond the linear part's, between the 1st and 99th percentile of the fixed
 * image's box. */
std::array<double, 2>
VolumeChangeUnder(const Pair & pair, const PackedChain & chain, const AffineMap & linearPart);

/** Adds a warning for each sign that the registration failed. */
void
AddWarnings(RegistrationReport & report, const AffineMap & linearPart, int dimension);
} // namespace clreg
