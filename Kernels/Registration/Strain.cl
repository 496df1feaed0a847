#include "StrainMath.h"

__kernel void
FindStress(StrainRule rule,
           __global const float * restrict settled,
           __global const float * restrict controlPoints,
           __global float * restrict stress)
{
  const Extent at = FreePointOf(rule.knots, 4 * get_global_id(0));
  if (at.z < rule.knots.free.z)
  {
    const int own = PaddedOffset(rule.knots, at);
    StoreStress(&rule, at, settled + own, controlPoints + own, stress + own);
  }
}

// An item for each float of the gradient.
__kernel void
AddStrain(StrainRule rule, ControlGrid grid, __global const float * restrict stress, __global float * restrict gradient)
{
  const int    n = get_global_id(0);
  const Extent at = FreePointOf(grid, n);
  if (at.z < grid.free.z)
  {
    gradient[n] += StrainDerivative(&rule, stress + PaddedOffset(grid, at) + n % 4);
  }
}
