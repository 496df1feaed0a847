#pragma once

#include "Metric/GlobalMoments.h"
#include "Metric/Samples.h"

namespace clreg
{
/** GlobalMoments between samples and a moving image under one linear map. */
class SampledMoments : public SampledMetric
{
public:
  SampledMoments(const Executor & executor, Samples samples, Volume moving, Buffer movingMask, MomentRule rule);

  void
  Evaluate(const Buffer & map) override;

  MomentFit
  Result() const
  {
    return m_Moments.Fit();
  }

  std::vector<SampledFit>
  Fits() const override
  {
    const MomentFit fit = Result();
    return { { fit.value, fit.count } };
  }

  double
  GradientScale() const override
  {
    return std::max(Result().count, 1.0F);
  }

private:
  Buffer        m_Selected;
  GlobalMoments m_Moments;
};
} // namespace clreg
