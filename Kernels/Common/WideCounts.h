// Counts of 64 bits, each a low and a high word, since 64-bit atomics are an extension. Device code only.
#include "Portable.h"

CLREG_INLINE void
AddToCell(__global uint * cells, int cell, uint votes)
{
  if (votes > 0 && atomic_add(cells + 2 * cell, votes) > UINT_MAX - votes)
  {
    atomic_inc(cells + 2 * cell + 1);
  }
}
