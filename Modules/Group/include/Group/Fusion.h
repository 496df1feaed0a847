#pragma once

#include "Compute/Executor.h"
#include "clregTemplate.h"

namespace clreg
{
/** An atlas on the image's grid. */
struct WarpedAtlas
{
  std::vector<float>         values; ///< NaN beyond the atlas.
  std::vector<std::uint16_t> labels; ///< They count from 1. 0 lies beyond the atlas.
};

/** For each voxel the label with the most votes, or 0 if there is none. Unless it `weighs` them, each atlas has one. */
std::vector<float>
FuseLabels(const Executor & executor, const FloatImage & image, const std::vector<WarpedAtlas> & atlases, bool weighs);
} // namespace clreg
