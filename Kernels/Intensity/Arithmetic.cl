// Built for one case: OPERATION on CHANNELS of PIXEL, in REAL, to OUTPUT.
#include "ArithmeticMath.h"
#include "Masks.h"
#include "Rounding.h"

// An item takes four values of the buffer, which the pool pads to a whole page.
__kernel void
Calculate(__global const CLREG_JOIN(PIXEL, 4) * restrict input,
          __global const MASK * restrict mask,
          __global CLREG_JOIN(OUTPUT, 4) * restrict output,
          int      count,
          Real4    ofChannels)
{
  const uint first = 4 * get_global_id(0);
  if (first >= (uint)count)
  {
    return;
  }
  const CLREG_JOIN(PIXEL, 4) four = input[first / 4];
  const Real pixels[4] = { four.x, four.y, four.z, four.w };
  OUTPUT     results[4];
  CLREG_UNROLL
  for (uint lane = 0; lane < 4; ++lane)
  {
    const uint channel = (first + lane) % CHANNELS;
    const Real value =
      channel < 2 ? (channel == 0 ? ofChannels.x : ofChannels.y) : (channel == 2 ? ofChannels.z : ofChannels.w);
    const int isChanged = INCLUDES(mask, min(first + lane, (uint)count - 1) / CHANNELS);
    results[lane] = RoundedOutput(isChanged ? Calculated(OPERATION, pixels[lane], value) : pixels[lane]);
  }
  output[first / 4] = (CLREG_JOIN(OUTPUT, 4))(results[0], results[1], results[2], results[3]);
}
