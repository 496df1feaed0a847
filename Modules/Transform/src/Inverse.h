#ifndef clregInverse_h
#define clregInverse_h

#include "PointBlock.h"

namespace clreg
{
/** Takes points back through a chain's stages, on the CPU; the caller has undone its last map. Returns how many of
 * them no point reaches. Those get the nearest estimate. */
template <typename Real>
int
BackThroughStages(const CompiledChain<Real> & chain, PointBlock<Real> & points);
} // namespace clreg

#endif
