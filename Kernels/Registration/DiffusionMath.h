// The diffusion penalty: the mean squared first difference between a link's free control points, summed over the axes.
#ifndef clregDiffusionMath_h
#define clregDiffusionMath_h

#include "ControlGridMath.h"
#include "Voxel.h"

CLREG_NAMESPACE_BEGIN

CLREG_STRUCT(DiffusionRule)
{
  float       ofComponent[4]; // A squared difference weighs this ...
  float       ofAxis[3];      // ... times this.
  ControlGrid grid;
};

// Of minus the penalty.
CLREG_INLINE float
DiffusionDerivative(const DiffusionRule * rule, CLREG_GLOBAL const float * own, Neighbours to, int component)
{
  const float x = (own[to.before.x] - own[0]) + (own[to.after.x] - own[0]);
  const float y = (own[to.before.y] - own[0]) + (own[to.after.y] - own[0]);
  const float z = (own[to.before.z] - own[0]) + (own[to.after.z] - own[0]);
  return 2 * rule->ofComponent[component] * (rule->ofAxis[0] * x + rule->ofAxis[1] * y + rule->ofAxis[2] * z);
}

// A free control point's share of minus the penalty. A quadratic form is half its argument times its gradient.
CLREG_INLINE Summands
DiffusionAt(Voxel point, DiffusionRule rule, CLREG_GLOBAL const float * controlPoints)
{
  CLREG_GLOBAL const float * own = controlPoints + PaddedOffset(rule.grid, point.at);
  float                      sum = 0;
  CLREG_UNROLL
  for (int axis = 0; axis < 3; ++axis)
  {
    sum += 0.5F * own[axis] * DiffusionDerivative(&rule, own + axis, FreeNeighboursOf(rule.grid, point.at), axis);
  }
  return SummandsOf(sum, 0, 0);
}

CLREG_NAMESPACE_END
#endif
