#pragma once

#include "Compute/Executor.h"
#include "Compute/Volume.h"

namespace clreg
{
inline int
SmoothingRadius(double sigma)
{
  return static_cast<int>(std::ceil(3 * sigma));
}

/** Convolves with a sampled Gaussian cut at three sigmas, edge voxels repeated outwards. Sigmas are in voxels. The
 * result shares the input's buffer where all are 0. */
Volume
Smooth(const Executor & executor, const Volume & input, const Vector & sigmas);
} // namespace clreg
