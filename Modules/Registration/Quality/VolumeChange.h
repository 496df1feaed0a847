#pragma once

#include "Images/Pair.h"

namespace clreg
{
/** At each voxel of a grid, the factor by which the chain changes volume beyond its linear part. */
Volume
VolumeFactorsOn(const Executor & executor, const Volume & grid, const PackedChain & chain, Buffer places = {});

/** The 1st and 99th percentile of those over the fixed image's box. */
std::array<double, 2>
VolumeChangeUnder(const Pair & pair, const PackedChain & chain);

/** The affine map that is nearest to the chain over that box, by least squares. */
AffineMap
NearestAffineUnder(const Pair & pair, const PackedChain & chain);
} // namespace clreg
