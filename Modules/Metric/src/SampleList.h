#pragma once

#include "Transform/ControlPointGather.h"
#include "clregPairMetric.h"

namespace clreg
{
/** The samples of a v4 metric that the fixed side lets count, on a backend and in the form of PairMetricMath.h. */
struct SampleList
{
  SampleList() = default;

  /** `first` is the chain's first step, unless that is linear. */
  SampleList(const Executor & executor, const MetricSetup & setup, const std::optional<SplineLayout> & first);

  Buffer samples; ///< Positions are indices of the domain's buffer.
  Buffer repeats; ///< The setup's.
  int    count = 0;
  int    movedCount = 0; ///< The rest lie beyond the B-spline.

  std::optional<ControlPointGather> gather; ///< For a B-spline.
  std::vector<int>                  voxels; ///< For a field: each sample's nearest voxel, or -1.
};
} // namespace clreg
