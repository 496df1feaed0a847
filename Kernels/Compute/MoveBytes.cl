// Copies and clears in a batch, where a kernel can serve many callers at once and the queue's own commands cannot.
#include "Indexing.h"

// An item takes 16 bytes. With no source they become 0.
__kernel void
MoveBytes(__global uchar * target, __global const uchar * source, ulong bytes, int areWordsAligned)
{
  const ulong first = 16 * (ulong)get_global_id(0);
  if (areWordsAligned && first + 16 <= bytes)
  {
    vstore4(source ? vload4(0, (__global const uint *)(source + first)) : (uint4)0, 0,
            (__global uint *)(target + first));
    return;
  }
  for (ulong n = first; n < min(first + 16, bytes); ++n)
  {
    target[n] = source ? source[n] : 0;
  }
}
