#pragma once

#include "Compute/Executor.h"

namespace clreg
{
/** `mask`, which may be empty, on a grid that is cut into so many blocks: with the held-out ones alone, or without. */
Buffer
MaskOfBlocks(const Executor & executor, Extent size, const Buffer & mask, Extent blocks, bool keepsHeldOut);
} // namespace clreg
