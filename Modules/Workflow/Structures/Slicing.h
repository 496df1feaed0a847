#pragma once

#include "Structures/Solid.h"
#include "clregBackend.h"
#include "clregChain.h"

namespace clreg
{
/** Gets the places of a solid and a slice, and the outlines in that slice's pixels. It is called slice after slice. */
using OutlineVisitor = std::function<void(std::size_t solid, std::size_t slice, const std::vector<Contour> & outlines)>;

/** Finds where the chain takes each slice into each solid. The chain ends in the solids' axes, and need not have an
 * inverse. Each slice has the first two of `size` pixels. */
void
SliceSolids(const Execution &              execution,
            const std::vector<Solid> &     solids,
            const Chain &                  chain,
            const std::vector<AffineMap> & slices,
            const Index &                  size,
            const OutlineVisitor &         visit);
} // namespace clreg
