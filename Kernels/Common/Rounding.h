// For programs built with an OUTPUT type. Device code only.
#ifndef clregRounding_h
#define clregRounding_h
#include "Portable.h"

#define HAS_INTEGER_OUTPUT ((OUTPUT)0.5F == 0)

// Not every driver takes NaN to 0 by itself. A choice after the conversion to char crashes llvmpipe's compiler.
#define CONVERTED(CONVERT, value) CONVERT(HAS_INTEGER_OUTPUT && (value) != (value) ? 0 : (value))

#ifdef ROUND_TO_OUTPUT
CLREG_INLINE OUTPUT
RoundedOutput(Real value)
{
  return CONVERTED(ROUND_TO_OUTPUT, value);
}
#endif
#endif
