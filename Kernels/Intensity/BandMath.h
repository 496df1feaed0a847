// A banded matrix applied along one axis of an image.
#ifndef clregBandMath_h
#define clregBandMath_h
#include "Voxel.h"
CLREG_NAMESPACE_BEGIN

// `rows` has three numbers for each index of the output: its first input, how many, and where their weights start.
CLREG_INLINE void
ApplyBandRow(Voxel                      voxel,
             int                        axis,
             Extent                     inputSize,
             CLREG_GLOBAL const int *   rows,
             CLREG_GLOBAL const float * weights,
             CLREG_GLOBAL const float * input,
             CLREG_GLOBAL float *       output)
{
  CLREG_GLOBAL const int * row = rows + 3 * AlongAxis(voxel.at, axis);
  const Extent             at = { axis == 0 ? row[0] : voxel.at.x, axis == 1 ? row[0] : voxel.at.y,
                      axis == 2 ? row[0] : voxel.at.z };
  const int first = (at.z * inputSize.y + at.y) * inputSize.x + at.x;
  float     sum = 0;
  for (int n = 0; n < row[1]; ++n)
  {
    sum = MulAdd(weights[row[2] + n], input[first + n * StrideAlong(inputSize, axis)], sum);
  }
  output[voxel.offset] = sum;
}

CLREG_NAMESPACE_END
#endif
