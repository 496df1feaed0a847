#include "DiffusionMath.h"

// An item for each float of the gradient.
__kernel void
AddDiffusion(DiffusionRule rule, __global const float * restrict controlPoints, __global float * restrict gradient)
{
  const int    n = get_global_id(0);
  const Extent at = FreePointOf(rule.grid, n);
  if (at.z < rule.grid.free.z)
  {
    gradient[n] += DiffusionDerivative(&rule, controlPoints + PaddedOffset(rule.grid, at) + n % 4,
                                       FreeNeighboursOf(rule.grid, at), n % 4);
  }
}
