// Built for one case: PIXEL in, OUTPUT out, and TO_OUTPUT between them.
#include "Indexing.h"
#include "Rounding.h"

// The offset of a box's first value, and the steps from it.
typedef struct
{
  long first, x, y, z;
} Layout;

CLREG_INLINE long
OffsetIn(Layout layout, Extent at)
{
  return layout.first + at.x * layout.x + at.y * layout.y + at.z * layout.z;
}

__kernel void
CopyPixels(
  __global const PIXEL * restrict input, Layout from, __global OUTPUT * restrict output, Layout to, Extent size)
{
  const Extent at = ThisItem();
  if (!IsBeyond(at, size))
  {
    const PIXEL value = input[OffsetIn(from, at)];
    output[OffsetIn(to, at)] = CONVERTED(TO_OUTPUT, value);
  }
}
