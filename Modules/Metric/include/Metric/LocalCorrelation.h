#pragma once

#include "CorrelationMath.h"
#include "Metric/VoxelMetric.h"

namespace clreg
{
inline CorrelationRule
CorrelationRuleFor(double varianceFloor, double bonus, double emphasis = 0, bool isNarrow = false)
{
  return { static_cast<float>(varianceFloor), static_cast<float>(bonus), static_cast<float>(emphasis),
           static_cast<float>(emphasis > 0 ? -emphasis / std::log1p(-emphasis) : 1),
           isNarrow ? 1 : CLREG_WINDOW_RADIUS };
}

/** The metric of CorrelationMath.h. */
class LocalCorrelation : public VoxelMetric
{
public:
  /** `scratch` has three planes. */
  LocalCorrelation(const Executor & executor, Buffer fixed, Extent size, CorrelationRule rule, Buffer scratch);

  void
  Differentiate(const Buffer & warped) override;

  bool
  Fuse(Triple derivative) override
  {
    m_Fused = SumOfTriples(m_Fused, derivative);
    return true;
  }

  double
  Value(const Buffer & warped) override;

  /** Each window's term of the value, in the scratch's first plane. */
  const Buffer &
  WindowValues(const Buffer & warped) const;

private:
  template <typename TLast>
  void
  Launch(const char * kernel, const Buffer & warped, TLast last) const;

  const Executor & m_Executor;
  Buffer           m_Fixed;
  Extent           m_Size;
  CorrelationRule  m_Rule;
  Triple           m_Fused{};
  Buffer           m_Statistics; // Of the fixed image, on the CPU.
  Buffer           m_Scratch;
};
} // namespace clreg
