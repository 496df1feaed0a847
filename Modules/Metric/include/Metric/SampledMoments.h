#ifndef clregSampledMoments_h
#define clregSampledMoments_h

#include "Metric/GlobalMoments.h"
#include "Metric/Samples.h"

namespace clreg
{
/** GlobalMoments between samples and a moving image under one linear map, used as MutualInformation is. */
class SampledMoments
{
public:
  SampledMoments(const Executor & executor, Samples samples, Volume moving, Buffer movingMask, MomentRule rule);

  void
  Evaluate(const Buffer & map);

  MomentFit
  Result() const
  {
    return m_Moments.Fit();
  }

  /** Of the metric times the samples that count. */
  const Buffer &
  Gradient();

  int
  Blocks() const
  {
    return m_Samples.Blocks();
  }

private:
  const Executor & m_Executor;
  Samples          m_Samples;
  Volume           m_Moving;
  Buffer           m_MovingMask;
  Buffer           m_Selected;
  Buffer           m_Warped;
  Buffer           m_Partials;
  GlobalMoments    m_Moments;
};
} // namespace clreg

#endif
