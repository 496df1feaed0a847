#pragma once

#include "GradientFieldMath.h"
#include "Metric/Samples.h"

namespace clreg
{
/** The metric of GradientFieldMath.h, under several linear maps at once. It is a sum over the samples, divided by as
 * many as can count, so that losing overlap gains nothing. */
class GradientFields : public SampledMetric
{
public:
  struct Image
  {
    Volume values;
    Buffer mask;
  };

  /** `indexToFrame` is the linear part of what the samples of `fixed` went through. At most `share` of them count. */
  GradientFields(const Executor &  executor,
                 Samples           samples,
                 const Image &     fixed,
                 const AffineMap & indexToFrame,
                 const Image &     moving,
                 double            share,
                 int               mapCount);

  void
  Evaluate(const Buffer & maps) override;

  std::vector<SampledFit>
  Fits() const override;

  const Buffer &
  Gradient() const override
  {
    return m_Partials;
  }

private:
  GradientRule m_Rule;
  float        m_Scale;
  Buffer       m_Normals;
  Buffer       m_Scores; // A score and a count for each block of each map.
};
} // namespace clreg
