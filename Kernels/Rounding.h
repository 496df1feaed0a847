// For programs built with an OUTPUT type. Device code only.
#ifndef clregRounding_h
#define clregRounding_h
#include "Portable.h"

#define HAS_INTEGER_OUTPUT ((OUTPUT)0.5F == 0)

// Not every driver takes NaN to 0 by itself.
CLREG_INLINE OUTPUT
RoundedOutput(Real value)
{
  return HAS_INTEGER_OUTPUT && isnan(value) ? 0 : ROUND_TO_OUTPUT(value);
}
#endif
