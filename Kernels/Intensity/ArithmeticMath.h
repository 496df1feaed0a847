// An image and a number.
#ifndef clregArithmeticMath_h
#define clregArithmeticMath_h
#include "Portable.h"
CLREG_NAMESPACE_BEGIN

// `operation` is an Operation of clregArithmetic.h.
CLREG_GENERIC
CLREG_INLINE Real
Calculated(int operation, Real pixel, Real value)
{
  switch (operation)
  {
    case 0:
      return pixel - value;
    case 1:
      return value - pixel;
    case 2:
      return pixel + value;
    case 3:
      return pixel * value;
    default:
      return pixel / value;
  }
}

CLREG_NAMESPACE_END
#endif
