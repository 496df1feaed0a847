#pragma once

#include "ControlPointGatherMath.h"
#include "Transform/PackedChain.h"

namespace clreg
{
/** Takes vectors at scattered points to a B-spline's control points, in a fixed order and without atomics. */
class ControlPointGather
{
public:
  /** The points are sorted by cell. `firstPoints` has each cell's first, and then the count of all. `fractions` has
   * four floats for each point: its place in its cell. */
  ControlPointGather(const Executor &         executor,
                     const SplineLayout &     layout,
                     const std::vector<int> & firstPoints,
                     Buffer                   fractions);

  /** Four floats for each point in, and for each control point out. */
  Buffer
  Apply(const Executor & executor, const Buffer & vectors) const;

private:
  SplineLayout m_Layout;
  Buffer       m_Fractions;
  Buffer       m_FirstPoints;
  Buffer       m_FirstBatches;
  int          m_BatchCount;
};
} // namespace clreg
