#pragma once

#include "Compute/Volume.h"
#include "PairMetricMath.h"
#include "SampleList.h"
#include "Transform/CompiledChain.h"

namespace clreg
{
/** A v4 metric's moving image on a backend, with its gradient and its mask. */
class MovingImage
{
public:
  /** `image` stands for the setup's. */
  MovingImage(const Executor & executor, const MetricSetup & setup, const Volume & image);

  /** What each sample sees where the chain, from the domain's buffer to this image's, takes it. */
  Buffer
  See(const Executor & executor, const SampleList & list, const CompiledChain<float> & chain, bool needsGradient) const;

  /** Takes the gradients that samples see to those of stock ITK, in the world's axes. */
  const AffineMap &
  GradientToWorld() const
  {
    return m_GradientToWorld;
  }

private:
  Buffer       m_Values;
  Buffer       m_WithGradients;
  Buffer       m_Mask;
  MovingLayout m_Layout{};
  AffineMap    m_GradientToWorld;
};
} // namespace clreg
