// Bending energy: the squared second differences of a link's free control points along every ordered pair of axes,
// summed and divided by the number of those points.
#ifndef clregBendingEnergyMath_h
#define clregBendingEnergyMath_h

#include "ControlGridMath.h"
#include "Voxel.h"

CLREG_NAMESPACE_BEGIN

CLREG_STRUCT(BendingRule)
{
  float       ofComponent[4]; // A squared difference weighs this ...
  float       ofAxis[3];      // ... times this for each of its two axes.
  ControlGrid grid;
};

// Of minus the penalty, by float `n` of a gradient. Each difference has four corners, and the point may be any of them.
CLREG_INLINE float
BendingDerivative(const BendingRule * rule, CLREG_GLOBAL const float * controlPoints, int n)
{
  const Extent point = FreePointOf(rule->grid, n);
  const Extent strides = StridesOf(rule->grid);
  const int    at[3] = { point.x, point.y, point.z };
  const int    size[3] = { rule->grid.free.x, rule->grid.free.y, rule->grid.free.z };
  const int    to[3] = { strides.x, strides.y, strides.z };
  const int    own = PaddedOffset(rule->grid, point) + n % 4;
  float        sum = 0;
  CLREG_UNROLL
  for (int pair = 0; pair < 9; ++pair)
  {
    const int a = pair / 3;
    const int b = pair % 3;
    const int same = a == b ? 1 : 0;
    CLREG_UNROLL
    for (int corner = 0; corner < 4; ++corner)
    {
      const int i = corner / 2;
      const int j = corner % 2;
      const int firstA = at[a] - i - same * j;
      const int firstB = at[b] - j - same * i;
      if (firstA >= 0 && firstB >= 0 && firstA + 1 + same < size[a] && firstB + 1 + same < size[b])
      {
        CLREG_GLOBAL const float * u = controlPoints + (own - i * to[a] - j * to[b]);
        const float                difference = (u[to[a] + to[b]] - u[to[a]]) - (u[to[b]] - u[0]);
        sum += rule->ofAxis[a] * rule->ofAxis[b] * (i == j ? difference : -difference);
      }
    }
  }
  return -2 * rule->ofComponent[n % 4] * sum;
}

// A free control point's share of minus the penalty. A quadratic form is half its argument times its gradient.
CLREG_INLINE Summands
BendingEnergyAt(Voxel point, BendingRule rule, CLREG_GLOBAL const float * controlPoints)
{
  float sum = 0;
  for (int axis = 0; axis < 3; ++axis)
  {
    sum += 0.5F * controlPoints[PaddedOffset(rule.grid, point.at) + axis] *
           BendingDerivative(&rule, controlPoints, 4 * point.offset + axis);
  }
  return SummandsOf(sum, 0, 0);
}

CLREG_NAMESPACE_END
#endif
