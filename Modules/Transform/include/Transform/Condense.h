#pragma once

#include "Compute/Executor.h"
#include "clregChain.h"

namespace clreg
{
/** How far a condensed chain may take a point from where the chain itself does, in voxels of the grid. */
inline constexpr double CondensedWithin = 0.01;

/** For the voxels of a large grid that is much finer than a chain's cubic B-splines: one B-spline along the grid's axes
 * and then one map, which are far quicker to evaluate. The spline interpolates the chain at its knots, and is compared
 * with it in the middle of every cell. Any other chain, or one that no such spline is near enough to, comes back as it
 * is.
 */
Chain
Condensed(const Executor & host, const Chain & chain, const Region & grid, const AffineMap & gridToWorld);
} // namespace clreg
