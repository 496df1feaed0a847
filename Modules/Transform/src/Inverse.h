#ifndef clregInverse_h
#define clregInverse_h

#include "Transform/PointBlock.h"

namespace clreg
{
/** Takes points back through a chain's links, on the CPU; the caller has undone its last map. Returns how many of
 * them no point reaches. Those get the nearest estimate. */
template <typename Real>
int
BackThroughLinks(const CompiledChain<Real> & chain, PointBlock<Real> & points);
} // namespace clreg

#endif
