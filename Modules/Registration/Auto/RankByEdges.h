#pragma once

#include "Auto/RankStarts.h"

namespace clreg
{
/** Mutual information may have followed shading, or missed a fine structure. So edges alone look for a place too, and
 * the better of the two is returned. */
Placement
RankByEdges(const Pair & pair, TransformKind model, Placement found);
} // namespace clreg
