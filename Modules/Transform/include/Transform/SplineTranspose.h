#pragma once

#include "Compute/Executor.h"
#include "SplineMath.h"

#include <array>

namespace clreg
{
/** The transpose of evaluating a B-spline on a voxel grid: takes a gradient from the voxels to the control points. */
class SplineTranspose
{
public:
  SplineTranspose(const Executor & executor, const std::array<GridAxis, 3> & axes);

  /** The floats that Apply needs as its scratch. */
  static std::size_t
  ScratchFloats(const Executor & executor, const std::array<GridAxis, 3> & axes);

  /** Room for Apply's `gradients`. On a device they have 16 bits, whose rounding a sum over voxels averages out. */
  static Buffer
  AllocateGradients(const Executor & executor, std::size_t voxels)
  {
    return executor.OnDevice() ? executor.Allocate<std::uint16_t>(3 * voxels) : executor.Allocate(3 * voxels);
  }

  /** A voxel's vector is its weight times its three planes of `gradients`. The result has four floats for each control
   * point. */
  const Buffer &
  Apply(const Buffer & weights, const Buffer & gradients, const Buffer & scratch) const;

  /** What is left of Apply on a device after the first of its two launches, for a kernel that calls GatherRows. */
  struct Remainder
  {
    PlaneRule rule{};
    Buffer    planes;
    Buffer    gradient; ///< To be written.
  };

  Remainder
  BeginOnDevice(const Buffer & weights, const Buffer & gradients, const Buffer & scratch) const;

  /** For each control point of one axis, the voxels under it and their weights. */
  struct Taps
  {
    int                first;
    std::vector<float> weights;
  };

private:
  void
  ApplyOnHost(const float * weights, const float * gradients, float * scratch) const;

  const Executor &                 m_Executor;
  std::array<GridAxis, 3>          m_Axes;
  std::array<std::vector<Taps>, 3> m_Taps;
  Buffer                           m_Gradient;
};
} // namespace clreg
