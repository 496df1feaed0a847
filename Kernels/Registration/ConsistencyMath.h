// The consistency penalty: how far a knot ends from where it began, after this link, the field and the reverse field.
#ifndef clregConsistencyMath_h
#define clregConsistencyMath_h

#include "ControlGridMath.h"
#include "Voxel.h"

CLREG_NAMESPACE_BEGIN

CLREG_STRUCT(ConsistencyRule)
{
  float       ofComponent[4]; // The weight of a squared move.
  ControlGrid grid;
};

// Of minus the penalty, by one of a control point's floats.
CLREG_INLINE float
ConsistencyDerivative(const ConsistencyRule *    rule,
                      CLREG_GLOBAL const float * roundTrip,
                      CLREG_GLOBAL const float * link,
                      int                        component)
{
  return -2 * rule->ofComponent[component] * roundTrip[3] * (roundTrip[component] + link[component]);
}

// A free control point's share of minus the penalty.
CLREG_INLINE Summands
ConsistencyAt(Voxel point, ConsistencyRule rule, CLREG_GLOBAL const float * roundTrip, CLREG_GLOBAL const float * link)
{
  const int own = PaddedOffset(rule.grid, point.at);
  float     sum = 0;
  CLREG_UNROLL
  for (int axis = 0; axis < 3; ++axis)
  {
    const float miss = roundTrip[own + axis] + link[own + axis];
    sum -= rule.ofComponent[axis] * roundTrip[own + 3] * miss * miss;
  }
  return SummandsOf(sum, 0, 0);
}

CLREG_NAMESPACE_END
#endif
