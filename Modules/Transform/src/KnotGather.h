#ifndef clregKnotGather_h
#define clregKnotGather_h

#include "KnotGatherMath.h"
#include "PackedChain.h"

namespace clreg
{
/** Takes vectors at scattered points to a B-spline's knots, in a fixed order and without atomics. */
class KnotGather
{
public:
  /** The points are sorted by cell. `firstPoints` has each cell's first, and then the count of all. `fractions` has
   * four floats for each point: its place in its cell. */
  KnotGather(const Executor &         executor,
             const SplineLayout &     layout,
             const std::vector<int> & firstPoints,
             Buffer                   fractions);

  /** Four floats for each point in, and for each knot out. */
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

#endif
