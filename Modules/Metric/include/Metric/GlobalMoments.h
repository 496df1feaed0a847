#pragma once

#include "Metric/VoxelMetric.h"
#include "MomentMath.h"

namespace clreg
{
/** Normalised correlation or mean squares, as in MomentMath.h. */
class GlobalMoments : public VoxelMetric
{
public:
  GlobalMoments(const Executor & executor, Buffer fixed, int count, MomentRule rule);

  void
  Differentiate(const Buffer & warped) override;

  double
  Value(const Buffer & warped) override
  {
    FindMoments(warped);
    return Fit().value;
  }

  /** Of the last Differentiate or Value. Waits for the device. */
  MomentFit
  Fit() const
  {
    return m_Executor.Download<MomentFit>(m_Fit, 1).front();
  }

private:
  void
  FindMoments(const Buffer & warped) const;

  const Executor & m_Executor;
  Buffer           m_Fixed;
  int              m_Count;
  int              m_Blocks;
  MomentRule       m_Rule;
  Buffer           m_Partials;
  Buffer           m_Fit;
};

/** The mean of a metric's terms over the voxels that count. Waits for the device. */
double
MeanOfTerms(const Executor & executor, const Buffer & terms, const Buffer & fixed, Extent size);
} // namespace clreg
