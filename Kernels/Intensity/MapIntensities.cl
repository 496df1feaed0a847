// From PIXEL to OUTPUT. Doubles round as stock ITK's do, since integer pixels are truncated from them.
#pragma OPENCL FP_CONTRACT OFF
#include "Rounding.h"
#include "SegmentMath.h"

__kernel void
MapIntensities(__global const PIXEL * restrict input,
               __global OUTPUT * restrict output,
               int count,
               __global const double * restrict segments,
               int segmentCount,
               int rounds)
{
  const size_t n = get_global_id(0);
  if (n < (size_t)count)
  {
    const double value = MappedIntensity(input[n], segments, segmentCount);
    output[n] = RoundedOutput(HAS_INTEGER_OUTPUT && !rounds ? trunc(value) : value);
  }
}
