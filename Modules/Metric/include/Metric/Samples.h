#pragma once

#include "Compute/Volume.h"
#include "Metric/JointHistograms.h"
#include "Transform/CompiledChain.h"
#include "Transform/PointBlock.h"

namespace clreg
{
/** Four planes of `count` floats: x, y, z and the fixed value, which is negative for a sample outside the mask. */
struct Samples
{
  Buffer  planes;
  int     count = 0;
  Lattice lattice{}; ///< Where they lie among the fixed image's voxels.

  int
  Blocks() const
  {
    return DivideUp(count, CLREG_SAMPLES_PER_BLOCK);
  }
};

struct SampledFit
{
  double value;
  double samples; ///< That count.
};

/** A similarity between samples and a moving image under linear maps. Higher is better. */
class SampledMetric
{
public:
  virtual ~SampledMetric() = default;

  /** `maps` holds a PointMap from the samples to moving indices for each. */
  virtual void
  Evaluate(const Buffer & maps) = 0;

  /** Of the last evaluation. Waits for the device. */
  virtual std::vector<SampledFit>
  Fits() const = 0;

  /** Of the last evaluation, times GradientScale(), by each map's twelve entries, as a partial sum for each block. */
  virtual const Buffer &
  Gradient() const
  {
    return SumGradient(nullptr);
  }

  /** May wait for the device. */
  virtual double
  GradientScale() const
  {
    return 1;
  }

  int
  Blocks() const
  {
    return m_Samples.Blocks();
  }

protected:
  SampledMetric(const Executor & executor, Samples samples, Volume moving, Buffer movingMask, int mapCount);

  /** Without `histograms`, m_Warped holds the derivatives itself. */
  const Buffer &
  SumGradient(const JointHistograms * histograms) const;

  const Executor & m_Executor;
  Samples          m_Samples;
  Volume           m_Moving;
  Buffer           m_MovingMask;
  std::ptrdiff_t   m_MapCount;
  Buffer           m_Warped; ///< As in MutualInformation.cl.
  Buffer           m_Partials;
};

/** A block of samples through a map. Their planes lie `plane` floats apart. */
inline PointBlock<float>
MappedSamples(const float * samples, std::ptrdiff_t plane, int count, const PointMap<float> & map)
{
  PointBlock<float> points;
  points.count = count;
  for (int n = 0; n < count; ++n)
  {
    points.Set(n, MapPoint(&map, samples[n], samples[n + plane], samples[n + 2 * plane]));
  }
  return points;
}

/** About `count` cells over the space between two corners, in voxels. */
Lattice
LatticeOver(const Vector & first, const Vector & last, int count);

/** Samples an image whose values are in [0, 1], and takes the samples' positions through `chain`. */
Samples
DrawSamples(const Executor &             executor,
            const Volume &               fixed,
            const Buffer &               mask,
            const Lattice &              lattice,
            const CompiledChain<float> & chain);
} // namespace clreg
