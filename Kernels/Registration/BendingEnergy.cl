#include "BendingEnergyMath.h"
#include "VoxelKernels.h"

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

__kernel void
SumBendingEnergy(Extent size, int span, __global float * parts, BendingRule rule, __global const float * controlPoints)
{
  SUM_OVER_VOXELS(size, span, parts, BendingEnergyAt(voxel, rule, controlPoints));
}
