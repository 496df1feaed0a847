#pragma once

#include "Models/Field.h"
#include "Models/LinkGrid.h"

// How far fields move a link's knots. Each result is laid out as the link's control points are, in grid spacings. Its
// fourth float is 1 where the knot stayed within the fields, and else 0.
namespace clreg
{
/** By the field without its linear part. */
Buffer
DeformationAtKnots(const Executor & executor, const LinkGrid & grid, const Field & field);

/** By the field and then the `reverse` one, which should undo it. `deformation` is the result above. */
Buffer
RoundTripAtKnots(const Executor & executor,
                 const LinkGrid & grid,
                 const Field &    field,
                 const Buffer &   deformation,
                 const Field &    reverse);
} // namespace clreg
