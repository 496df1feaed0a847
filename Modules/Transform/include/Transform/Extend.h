#pragma once

#include "clregChain.h"

namespace clreg
{
/** A field or a B-spline moves nothing beyond its grid, so a deformation in front of it would tear wherever it takes a
 * point across that edge. This continues each one that moves its edge by more than `tolerance` millimetres, by about an
 * eighth of its size on every side. Points within its grid go where they did. Throws an InputError if the chain would
 * grow too large to hold. */
Chain
Extended(Chain chain, double tolerance);
} // namespace clreg
