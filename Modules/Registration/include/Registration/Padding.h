#pragma once

#include "Compute/Executor.h"
#include "clregImageView.h"

namespace clreg
{
/** The voxels of a scalar image that a registration would not take for padding, counted from its first. */
Region
UnpaddedRegionOf(const Executor & host, const ImageView & image);
} // namespace clreg
