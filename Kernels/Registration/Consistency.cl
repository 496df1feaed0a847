#include "ConsistencyMath.h"

// An item for each float of the gradient.
__kernel void
AddConsistency(ConsistencyRule rule,
               __global const float * restrict roundTrip,
               __global const float * restrict controlPoints,
               __global float * restrict gradient)
{
  const int    n = get_global_id(0);
  const Extent at = FreePointOf(rule.grid, n);
  if (at.z < rule.grid.free.z)
  {
    const int own = PaddedOffset(rule.grid, at);
    gradient[n] += ConsistencyDerivative(&rule, roundTrip + own, controlPoints + own, n % 4);
  }
}
