#include "Indexing.h"
#include "SelfSimilarityMath.h"

#define PASS_KERNEL(Name, pass)                                                                            \
  __kernel void Name(__global const float * restrict fixed, __global const float * restrict input,         \
                     __global const float * restrict extra, Extent size, __global float * restrict output) \
  {                                                                                                        \
    RunPass(pass, ThisItem(), fixed, input, extra, size, output);                                          \
  }

CLREG_INLINE void
RunPass(int                    pass,
        Extent                 at,
        __global const float * fixed,
        __global const float * input,
        __global const float * extra,
        Extent                 size,
        __global float *       output)
{
  if (IsBeyond(at, size))
  {
    return;
  }
  const Neighbourhood around = NeighbourhoodOf(size, at.x, at.y, at.z);
  const size_t        n = OffsetOf(size, at.x, at.y, at.z);
  const size_t        plane = CountOf(size);
  CLREG_UNROLL
  for (int next = 0; next < PlanesOfPass(pass); ++next)
  {
    SelfSimilarityPass(pass, fixed + n, input + n + next * plane, extra + n, &around, plane, output + n + next * plane);
  }
}

PASS_KERNEL(SquareDifferences, CLREG_SQUARE_DIFFERENCES)
PASS_KERNEL(BlurX, CLREG_BLUR_X)
PASS_KERNEL(BlurY, CLREG_BLUR_Y)
PASS_KERNEL(BlurZ, CLREG_BLUR_Z)
PASS_KERNEL(Describe, CLREG_DESCRIBE)
PASS_KERNEL(Compare, CLREG_COMPARE)
PASS_KERNEL(ToNeighbours, CLREG_TO_NEIGHBOURS)
PASS_KERNEL(FromNeighbours, CLREG_FROM_NEIGHBOURS)
