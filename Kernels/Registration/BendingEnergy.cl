#include "BendingEnergyMath.h"
#include "Indexing.h"

// An item for each float of the gradient.
__kernel void
AddBendingEnergy(BendingRule rule, __global const float * restrict controlPoints, __global float * restrict gradient)
{
  const int n = get_global_id(0);
  if (FreePointOf(rule.grid, n).z < rule.grid.free.z)
  {
    gradient[n] += BendingDerivative(&rule, controlPoints, n);
  }
}
