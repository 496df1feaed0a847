#pragma once

#include "Images/Pair.h"

namespace clreg
{
/** The best few distinct places of the fixed image, best first, by its edges alone. Each of `poses` is tried under
 * every shift that keeps the fixed image's centre in the moving image. */
std::vector<AffineMap>
SearchEdges(const Pair & pair, const std::vector<AffineMap> & poses, std::size_t count);
} // namespace clreg
