#ifndef clregSplineStage_h
#define clregSplineStage_h

#include "LinkGrid.h"
#include "Pair.h"

namespace clreg
{
/** Fits the schedule's links, each of which goes at the front of the chain. */
class SplineStage
{
public:
  SplineStage(const Pair & pair, int dimension);

  /** The room that the links need in the chain's buffer. */
  std::size_t
  KnotCount() const;

  /** The links' knots are stored from `firstKnot` on. */
  void
  Fit(PackedChain & chain, int firstKnot) const;

private:
  const Pair &          m_Pair;
  std::vector<LinkGrid> m_Grids; // One for each round.
};
} // namespace clreg

#endif
