#pragma once

#include "Compute/Buffer.h"
#include "Compute/Kernel.h"
#include "clregGeometry.h"

#include <numeric>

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

/** A step through the voxels that visits at most `most`. It shares no factor with a slice, so it meets every column. */
inline std::int64_t
ScatteredStep(Extent size, std::int64_t most)
{
  std::int64_t step = (CountOf(size) + most - 1) / most;
  while (std::gcd(step, std::int64_t{ size.x } * size.y) != 1)
  {
    ++step;
  }
  return step;
}
} // namespace clreg
