#pragma once

#include "Metric/JointHistograms.h"
#include "Metric/Samples.h"

namespace clreg
{
/** Mutual information between samples and a moving image, under several linear maps at once. */
class MutualInformation : public SampledMetric
{
public:
  MutualInformation(
    const Executor & executor, Samples samples, Volume moving, Buffer movingMask, int mapCount, int bins = CLREG_BINS);

  void
  Evaluate(const Buffer & maps) override;

  std::vector<SampledFit>
  Fits() const override;

  const Buffer &
  Gradient() const override;

  /** Fits() in full. */
  std::vector<Information>
  Results() const;

  /** The joint histograms of `maps`. */
  const Buffer &
  CountJointBins(const Buffer & maps);

private:
  JointHistograms m_Histograms;
};
} // namespace clreg
