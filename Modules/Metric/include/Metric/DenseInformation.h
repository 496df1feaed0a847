#pragma once

#include "Metric/JointHistograms.h"
#include "Metric/VoxelMetric.h"

namespace clreg
{
/** Mutual information of whole images. Of large ones, the histogram counts voxels at a regular step. */
class DenseInformation : public VoxelMetric
{
public:
  DenseInformation(const Executor & executor, Buffer fixed, Extent size, int bins);

  void
  Differentiate(const Buffer & warped) override;

  double
  Value(const Buffer & warped) override
  {
    Evaluate(warped);
    return m_Executor.Download<Information>(m_Histogram.results, 1).front().mutual;
  }

private:
  void
  Evaluate(const Buffer & warped);

  const Executor & m_Executor;
  Buffer           m_Fixed;
  int              m_Count;
  int              m_Step;
  JointHistograms  m_Histogram;
};
} // namespace clreg
