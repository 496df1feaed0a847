// The consistency penalty: how far a knot ends from where it began, after this link, the field and the reverse field.
#ifndef clregConsistencyMath_h
#define clregConsistencyMath_h

#include "ControlGridMath.h"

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

CLREG_NAMESPACE_END
#endif
