#include "Indexing.h"
#include "RecursionMath.h"

#define AHEAD 8 // Voxels whose loads are in flight together.

CLREG_INLINE void
Sweep(const Recursion * recursion,
      __global const Real * restrict input,
      __global Real * restrict output,
      int step,
      int length,
      int isDown)
{
  Real state[4] = { 0, 0, 0, 0 };
  Real left = input[0];
  for (int first = 0; first < length; first += AHEAD)
  {
    Real voxels[AHEAD];
    Real sums[AHEAD];
    CLREG_UNROLL
    for (int n = 0; n < AHEAD; ++n)
    {
      const int offset = min(first + n, length - 1) * step;
      voxels[n] = input[offset];
      sums[n] = isDown ? output[offset] : 0;
    }
    CLREG_UNROLL
    for (int n = 0; n < AHEAD; ++n)
    {
      const Real swept = Oscillate(recursion->slow, &state[0], &state[1], left - voxels[n]) +
                         Oscillate(recursion->fast, &state[2], &state[3], left - voxels[n]);
      left = voxels[n];
      if (first + n < length)
      {
        output[(first + n) * step] = isDown ? recursion->own * voxels[n] + (sums[n] + recursion->down * swept) : swept;
      }
    }
  }
}

// Along the middle axis of `size`. An item takes a whole line.
__kernel void
RecurseLines(__global const Real * restrict input, __global Real * restrict output, Extent size, Recursion recursion)
{
  if (get_global_id(0) >= size.x * size.z)
  {
    return;
  }
  const int line = get_global_id(0);
  const int first = line / size.x * size.x * size.y + line % size.x;
  const int last = first + (size.y - 1) * size.x;
  Sweep(&recursion, input + first, output + first, size.x, size.y, 0);
  Sweep(&recursion, input + last, output + last, -size.x, size.y, 1);
}
