// Lists an image's voxels as the samples of PairMetricMath.h.
#ifndef clregGridMetricMath_h
#define clregGridMetricMath_h
#include "PairMetricMath.h"
#include "Voxel.h"
CLREG_NAMESPACE_BEGIN

// A voxel that a mask leaves out is put beyond the grid, where it sees nothing. With no bins, it keeps its value.
CLREG_INLINE void
ListVoxel(Voxel                      voxel,
          ParzenBins                 bins,
          CLREG_GLOBAL const float * fixed,
          CLREG_GLOBAL const float * fixedMask,
          CLREG_GLOBAL const float * movingMask,
          CLREG_GLOBAL CLREG_QUAD *  samples)
{
  const int        n = voxel.offset;
  const int        counts = (!fixedMask || fixedMask[n] > 0) && (!movingMask || movingMask[n] > 0);
  const float      bin = 2 + Clamp(Floor((fixed[n] - bins.lowest) * bins.binsPerValue), 0.0F, (float)(bins.count - 5));
  const CLREG_QUAD sample = { counts ? (float)voxel.at.x : -1, (float)voxel.at.y, (float)voxel.at.z,
                              bins.count > 0 ? bin : fixed[n] };
  samples[n] = sample;
}

CLREG_NAMESPACE_END
#endif
