#ifndef clregMutualInformation_h
#define clregMutualInformation_h

#include "Metric/JointHistograms.h"
#include "Metric/Samples.h"

namespace clreg
{
/** Mutual information between samples and a moving image, under several linear maps at once. */
class MutualInformation
{
public:
  MutualInformation(
    const Executor & executor, Samples samples, Volume moving, Buffer movingMask, int mapCount, int bins = CLREG_BINS);

  /** `maps` holds a PointMap from the samples to moving indices for each. */
  void
  Evaluate(const Buffer & maps);

  /** Of the last evaluation. Waits for the device. */
  std::vector<Information>
  Results() const;

  /** Of the last evaluation, by each map's twelve entries, as Blocks() partial sums for each map. */
  const Buffer &
  Gradient();

  int
  Blocks() const
  {
    return m_Samples.Blocks();
  }

  /** The joint histograms of `maps`, which Evaluate counts and then clears. */
  const Buffer &
  CountJointBins(const Buffer & maps);

private:
  const Executor & m_Executor;
  Samples          m_Samples;
  Volume           m_Moving;
  Buffer           m_MovingMask;
  std::ptrdiff_t   m_MapCount;
  Buffer           m_Warped;
  JointHistograms  m_Histograms;
  Buffer           m_Partials;
};
} // namespace clreg

#endif
