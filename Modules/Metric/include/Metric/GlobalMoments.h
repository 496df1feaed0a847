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
  Differentiate(const Buffer & warped, bool keepsValue) override;

  double
  Value() const override
  {
    return Fit().value;
  }

  /** Of the last Differentiate. Waits for the device. */
  MomentFit
  Fit() const
  {
    return m_Executor.Download<MomentFit>(m_Fit, 1).front();
  }

private:
  const Executor & m_Executor;
  Buffer           m_Fixed;
  int              m_Count;
  int              m_Blocks;
  MomentRule       m_Rule;
  Buffer           m_Partials;
  Buffer           m_Fit;
};
} // namespace clreg
