#pragma once

#include "ConsistencyMath.h"
#include "DiffusionMath.h"
#include "Metric/Samples.h"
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

/** What a device has yet to add to a gradient, in whichever launch the solver finds best. */
struct DeferredGradient
{
  SplineTranspose::Remainder         gather{}; ///< If it has planes, the sum has yet to be written.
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
    Buffer scratch; ///< At least three planes, which any metric may overwrite.
    int    voxels;
  };

  LinkGradient(const Executor & executor, const SplineTranspose & transpose, Warp buffers)
    : warp(std::move(buffers))
    , m_Executor(executor)
    , m_Transpose(transpose)
  {
  }

  /** For the next iteration. */
  void
  Clear()
  {
    m_Similarities.clear();
    m_Sum = {};
    deferred.gather = {};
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

  /** The same for the last caller, who does all that is `deferred`. */
  const Buffer &
  ForStep();

  const Warp       warp;
  DeferredGradient deferred; ///< Which ByControlPoint() lacks.

private:
  /** Leaves the weighted sum of their derivatives in place of the warped values. */
  void
  DifferentiateSimilarities() const;

  const Executor &                              m_Executor;
  const SplineTranspose &                       m_Transpose;
  std::vector<std::pair<VoxelMetric *, double>> m_Similarities;
  Buffer                                        m_Sum;
};

/** The same for linear maps: by each one's twelve entries, as a partial sum for each block of samples. */
class MapGradient
{
public:
  MapGradient(const Executor & executor, int mapCount)
    : count(mapCount)
    , maps(executor.Allocate<PointMap<float>>(count))
    , m_Executor(executor)
  {
  }

  /** For the next iteration. */
  void
  Clear()
  {
    m_Metrics.clear();
  }

  void
  Add(SampledMetric & metric, double weight);

  /** The sum of all that was added, in any unit. */
  const Buffer &
  ByEntry(int blocks);

  /** Each map's, by the first metric. Waits for the device. */
  std::vector<SampledFit>
  Fits() const
  {
    return m_Metrics.front().first->Fits();
  }

  const int    count; ///< Of maps. Only `mi` and `ngf` get several.
  const Buffer maps;  ///< From the samples to moving indices.

private:
  const Executor &                                m_Executor;
  std::vector<std::pair<SampledMetric *, double>> m_Metrics;
  std::vector<double> m_Scales; // As of the first iteration, so that the host waits only once.
};
} // namespace clreg
