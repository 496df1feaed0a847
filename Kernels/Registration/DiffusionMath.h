// The diffusion penalty: the mean squared first difference between a link's free control points, summed over the axes.
#ifndef clregDiffusionMath_h
#define clregDiffusionMath_h

#include "ControlGridMath.h"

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

CLREG_NAMESPACE_END
#endif
