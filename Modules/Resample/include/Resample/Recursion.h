#pragma once

#include "Compute/Pixels.h"

namespace clreg
{
enum class Response
{
  Value,
  Derivative ///< For each voxel along the axis.
};

/** Stock ITK's recursive Gaussian of scalar floats or doubles along one axis. `sigma` is in voxels. */
PixelBuffer
RecursiveGaussian(
  const Executor & executor, const PixelBuffer & input, int axis, double sigma, Response response = Response::Value);
} // namespace clreg
