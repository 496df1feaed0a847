// A map of intensities that is straight between its knots.
#ifndef clregSegmentMath_h
#define clregSegmentMath_h
#include "Finite.h"
#include "Portable.h"
CLREG_NAMESPACE_BEGIN

// `segments` holds each one's start, origin, value and slope, as Segment in clregMatching.h. Non-finite pixels stay.
CLREG_INLINE double
MappedIntensity(double pixel, CLREG_GLOBAL const double * segments, int count)
{
  while (count > 1)
  {
    const int lower = count / 2;
    segments += segments[4 * lower] <= pixel ? 4 * lower : 0;
    count -= lower;
  }
  return CLREG_FINITE(pixel) ? segments[2] + (pixel - segments[1]) * segments[3] : pixel;
}

CLREG_NAMESPACE_END
#endif
