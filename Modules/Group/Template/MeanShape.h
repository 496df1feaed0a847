#pragma once

#include "clregTemplate.h"

namespace clreg
{
/** Moves the template's space to the members' mean shape, so that their mean displacement is 0. Each transform gets the
 * way back to the old space at its front. Returns the linear part of the move. */
AffineMap
MoveToMeanShape(const Execution &                  execution,
                const FloatImage &                 grid,
                int                                dimension,
                const std::vector<GroupMember *> & members);

/** With the same axes and spacing, over where the map takes the grid. */
FloatImage
GridAfter(const FloatImage & grid, const AffineMap & map);
} // namespace clreg
