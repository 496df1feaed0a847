#pragma once

#include "Compute/Volume.h"
#include "Transform/PackedChain.h"

namespace clreg
{
/** No link folds, but a chain can bend so sharply that differences between voxels say it does, and so would a field
 * sampled on them. This smooths the first `links` steps around any such voxel of `grid`. Returns whether none is left.
 * If there is room, `places` gets three planes of where those steps then take the voxels. */
bool
Unfold(const Executor & executor, const Volume & grid, std::size_t links, const PackedChain & chain, Buffer & places);
} // namespace clreg
