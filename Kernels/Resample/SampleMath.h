// Where the samples of a sparse metric lie: one at a random spot in each cell of a lattice. Samples on the voxels
// themselves would favour whole-voxel moves, which interpolation does not blur.
#ifndef clregSampleMath_h
#define clregSampleMath_h
#include "InterpolationMath.h"
CLREG_NAMESPACE_BEGIN

// Registration scales intensities to [0, 1], so a negative value can mark a sample or voxel that does not count.
#define CLREG_LEFT_OUT (-1.0F)

CLREG_STRUCT(Lattice)
{
  float  first[3];
  float  step[3];
  Extent cells;
};

// In [0, 1).
CLREG_INLINE float
Jitter(Unsigned key)
{
  key = (key + 1U) * 0x9E3779B9U;
  key = (key ^ (key >> 16U)) * 0x85EBCA6BU;
  key = (key ^ (key >> 13U)) * 0xC2B2AE35U;
  return (float)(int)((key ^ (key >> 16U)) >> 16U) * (1.0F / 65536);
}

CLREG_INLINE float
SamplePosition(const Lattice * lattice, int sample, int axis)
{
  const int row = sample / lattice->cells.x;
  const int slice = row / lattice->cells.y;
  const int cell = axis == 0 ? sample - row * lattice->cells.x : (axis == 1 ? row - slice * lattice->cells.y : slice);
  return MulAdd((float)cell + Jitter((Unsigned)(3 * sample + axis)), lattice->step[axis], lattice->first[axis]);
}

CLREG_NAMESPACE_END
#endif
