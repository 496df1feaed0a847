#include "ProbeMath.h"

// An item's y is its side.
__kernel void
TakeProbes(ProbeRule              rule,
           int                    sides,
           __global const float * fixed,
           __global const float * warped,
           __global const float * fixedMask,
           __global const float * warpedMask,
           __global Probe *       probes)
{
  const int index = get_global_id(0);
  const int side = get_global_id(1);
  if (index < rule.count && side < sides)
  {
    const ProbedImages images = { fixed, warped, fixedMask, warpedMask };
    probes[side * rule.count + index] = ProbeAt(&rule, &images, index, side);
  }
}
