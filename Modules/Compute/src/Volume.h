#ifndef clregVolume_h
#define clregVolume_h

#include "Buffer.h"
#include "Kernel.h"
#include "clregGeometry.h"

namespace clreg
{
/** A float image on one backend, with fewer than 2^31 voxels. */
struct Volume
{
  Buffer    values;
  Extent    size{};
  AffineMap indexToWorld;
};

inline Extent
ExtentOf(const Index & index)
{
  return { static_cast<int>(index[0]), static_cast<int>(index[1]), static_cast<int>(index[2]) };
}

inline Index
IndexOf(Extent extent)
{
  return { extent.x, extent.y, extent.z };
}
} // namespace clreg

#endif
