// The highest of PIXEL in a neighbourhood or, built with ERODES, the lowest. NaN is ignored.
#include "Indexing.h"
#include "PixelRange.h"

#define RUN 4 // RowsPerItem in Morphology.cxx

#ifdef ERODES
#  define BEATS <
#  define WORST HIGHEST_PIXEL
#else
#  define BEATS >
#  define WORST LOWEST_PIXEL
#endif

// `corner` is the input's index of the output's first voxel.
__kernel void
Pad(__global const PIXEL * restrict input,
    Extent inputSize,
    Extent corner,
    PIXEL  boundary,
    __global PIXEL * restrict output,
    Extent size)
{
  const Extent at = ThisItem();
  const Extent from = { at.x + corner.x, at.y + corner.y, at.z + corner.z };
  if (!IsBeyond(at, size))
  {
    const int isOutside = (from.x | from.y | from.z) < 0 || IsBeyond(from, inputSize);
    output[OffsetOf(size, at.x, at.y, at.z)] =
      isOutside ? boundary : input[OffsetOf(inputSize, from.x, from.y, from.z)];
  }
}

// Over `size` voxels of buffers whose rows and slices may be longer. An item takes RUN rows.
__kernel void
BestOfTaps(__global const PIXEL * input,
           Extent                 inputSize,
           __global const long * restrict taps,
           int              firstTap,
           int              endTap,
           __global PIXEL * output,
           long             outputOffset,
           Extent           outputSize,
           Extent           size)
{
  const Extent at = { ThisItem().x, ThisItem().y * RUN, ThisItem().z };
  if (IsBeyond(at, size))
  {
    return;
  }
  input += OffsetOf(inputSize, at.x, at.y, at.z);
  output += outputOffset + OffsetOf(outputSize, at.x, at.y, at.z);
  PIXEL                  best[RUN];
  __global const PIXEL * rows[RUN];
  CLREG_UNROLL
  for (int row = 0; row < RUN; ++row)
  {
    best[row] = WORST;
    rows[row] = input + min(row, size.y - 1 - at.y) * inputSize.x;
  }
  for (int tap = firstTap; tap < endTap; ++tap)
  {
    const long offset = taps[tap];
    CLREG_UNROLL
    for (int row = 0; row < RUN; ++row)
    {
      const PIXEL value = rows[row][offset];
      best[row] = value BEATS best[row] ? value : best[row];
    }
  }
  CLREG_UNROLL
  for (int row = 0; row < RUN; ++row)
  {
    if (at.y + row < size.y)
    {
      output[row * outputSize.x] = best[row];
    }
  }
}
