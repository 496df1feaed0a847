#pragma once

#include "ConsistencyMath.h"
#include "DiffusionMath.h"
#include "Metric/VoxelMetric.h"
#include "StrainMath.h"
#include "Transform/SplineTranspose.h"
#include "clregGeometry.h"

namespace clreg
{
/** sum = kept * sum + weight * addend. */
void
AddWeighted(
  const Executor & executor, const Buffer & sum, double kept, const Buffer & addend, double weight, int count);

/** The rules of penalties whose gradient a device has yet to add, in whichever launch the solver finds best. */
struct DeferredPenalties
{
  DiffusionRule                      diffusion{};
  std::pair<StrainRule, Buffer>      strain{};      ///< With the deformation at the knots.
  std::pair<ConsistencyRule, Buffer> consistency{}; ///< With the round trip.
};

/** One iteration's gradient of the objective times the level's voxels, which the terms add up. */
class LinkGradient
{
public:
  /** The buffers are as WarpThroughLink left them. `warped` and `scratch` are overwritten. */
  struct Warp
  {
    Buffer warped;
    Buffer gradients;
    Buffer scratch;
    int    voxels;
  };

  LinkGradient(const Executor & executor, const SplineTranspose & transpose, const Warp & warp, bool keepsValue)
    : m_Executor(executor)
    , m_Transpose(transpose)
    , m_Warp(warp)
    , m_KeepsValue(keepsValue)
  {
  }

  /** Similarities come before anything asks for ByControlPoint(), so that they share one pass back to the grid. */
  void
  AddSimilarity(VoxelMetric & metric, double weight)
  {
    m_Similarities.emplace_back(&metric, weight);
  }

  /** Whether the first similarity's own pass takes on this derivative, as in VoxelMetric::Fuse. */
  bool
  Fuse(const Vector & derivative);

  /** The sum so far, with four floats for each free control point. A penalty adds to it. */
  const Buffer &
  ByControlPoint();

  /** The first similarity's, if it was kept. Waits for the device. */
  double
  Value() const
  {
    return m_Similarities.front().first->Value();
  }

  DeferredPenalties deferred; ///< Which ByControlPoint() lacks.

private:
  const Executor &                              m_Executor;
  const SplineTranspose &                       m_Transpose;
  const Warp &                                  m_Warp;
  bool                                          m_KeepsValue;
  std::vector<std::pair<VoxelMetric *, double>> m_Similarities;
  Buffer                                        m_Sum;
};
} // namespace clreg
