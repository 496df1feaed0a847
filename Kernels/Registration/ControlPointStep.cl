// The end of the gather, the usual penalties and Adam's step in one launch, since a coarse level waits for launches and
// not for arithmetic.
#include "ConsistencyMath.h"
#include "DiffusionMath.h"
#include "OptimizerMath.h"
#include "PlaneGather.h"
#include "StrainMath.h"

// A control point takes the stress at its own knot, less that at the knot before it on each axis.
CLREG_INLINE void
AddStrain(
  const StrainRule * rule, Extent own, __global const float * settled, __global const float * link, float * sums)
{
  CLREG_UNROLL
  for (int before = -1; before < 3; ++before)
  {
    const Extent at = { own.x - (before == 0), own.y - (before == 1), own.z - (before == 2) };
    const int    isKnot = at.x >= 0 && at.y >= 0 && at.z >= 0 && !IsBeyond(at, rule->knots.free);
    const int    back = before < 0 ? 0 : rule->step[before];
    float        stress[9];
    FindStress(rule, at, settled - back, link - back, stress);
    CLREG_UNROLL
    for (int row = 0; row < 3; ++row)
    {
      const float share = before < 0 ? stress[row] + stress[3 + row] + stress[6 + row] : -stress[3 * before + row];
      sums[row] += isKnot ? share : 0;
    }
  }
}

// Groups are as in GatherRows, which finds the `gradient` unless its rule has no voxels. Without its buffer, a penalty
// is off.
__kernel void
StepControlPoints(PlaneRule gather,
                  __global const float4 * restrict planes,
                  __global float4 * gradient,
                  DiffusionRule     diffusion,
                  StrainRule        strain,
                  __global const float * restrict settled,
                  ConsistencyRule consistency,
                  __global const float * restrict roundTrip,
                  ControlPointStep step,
                  __global float * restrict moments,
                  __global const float * restrict controlPoints,
                  __global float * restrict moved)
{
  __local float4 shared[CLREG_GATHER_CHUNK];
  const Extent   group = ThisGroup();
  const Extent   size = step.grid.free;
  GatherRows(group, gather, planes, gradient, shared);
  FOR_EACH_IN_GROUP(point, min(gather.rows, size.y - group.x * gather.rows) * size.x)
  {
    const Extent at = { point % size.x, group.x * gather.rows + point / size.x, group.y };
    const int    n = (at.z * size.y + at.y) * size.x + at.x;
    const int    own = PaddedOffset(step.grid, at);
    float        sums[3] = { gradient[n].x, gradient[n].y, gradient[n].z };
    CLREG_UNROLL
    for (int axis = 0; axis < 3; ++axis)
    {
      sums[axis] += DiffusionDerivative(&diffusion, controlPoints + own + axis, FreeNeighboursOf(step.grid, at), axis) +
                    (roundTrip ? ConsistencyDerivative(&consistency, roundTrip + own, controlPoints + own, axis) : 0);
    }
    if (settled)
    {
      const Extent knot = { at.x - 1, at.y - 1, at.z - (size.z - strain.knots.free.z) / 2 };
      AddStrain(&strain, knot, settled + own, controlPoints + own, sums);
    }
    MoveControlPoint(&step, sums, moments + 4 * n, controlPoints + own, moved + own);
  }
}
