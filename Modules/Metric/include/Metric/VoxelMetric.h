#pragma once

#include "Compute/Executor.h"
#include "CorrelationMath.h"

namespace clreg
{
/** A similarity between fixed and warped values on one grid. Higher is better. Both lie in [0, 1], but for the fixed
 * values that are CLREG_LEFT_OUT, where the warped ones must be 0. */
class VoxelMetric
{
public:
  VoxelMetric() = default;
  VoxelMetric(const VoxelMetric &) = delete;
  VoxelMetric &
  operator=(const VoxelMetric &) = delete;
  virtual ~VoxelMetric() = default;

  /** Replaces each warped value by the derivative, with respect to it, of the metric times the voxels that count. */
  virtual void
  Differentiate(const Buffer & warped) = 0;

  /** Whether the next Differentiate adds p * fixed + q * warped + r to each derivative, which spares another pass. */
  virtual bool
  Fuse(Triple /*derivative*/)
  {
    return false;
  }

  /** Waits for the device. */
  virtual double
  Value(const Buffer & warped) = 0;
};
} // namespace clreg
