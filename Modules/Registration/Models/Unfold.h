#pragma once

#include "Compute/Volume.h"
#include "Transform/PackedChain.h"

namespace clreg
{
/** No link folds, but a chain can bend so sharply that differences between voxels say it does, and so would a field
 * sampled on them. This smooths the first `links` steps around any such voxel of `grid`. Returns whether none is left.
 */
bool
Unfold(const Executor & executor, const Volume & grid, std::size_t links, const PackedChain & chain);
} // namespace clreg
