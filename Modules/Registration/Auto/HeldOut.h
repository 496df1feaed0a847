#pragma once

#include "Quality/Relation.h"

// Cross-validation: a candidate is fitted without some blocks of the fixed image, and scored on those alone.
namespace clreg
{
/** How well a transform aligns the held-out blocks. */
struct HeldOutScore
{
  std::vector<std::vector<Overlay::EdgeSums>> edges; ///< For each level that judges, and each block.
  double                                      information = 0;
};

/** Of one score over another, as logarithms of ratios. */
struct Gain
{
  Gain(const HeldOutScore & score, const HeldOutScore & other);

  /** The one figure that candidates are ranked by. */
  double
  Whole() const;

  /** Shading can raise mutual information while the structure comes apart. */
  bool
  Harms() const
  {
    return ofEdges + 2 * error < 0;
  }

  double ofEdges = 0; ///< In the odds of their alignment.
  double ofInformation = 0;
  double error = 0; ///< The standard error of the edges' gain.
};

class HeldOut
{
public:
  explicit HeldOut(const Pair & pair);

  HeldOutScore
  ScoreOf(const PackedChain & chain) const;

  Pair training; ///< Without the held-out blocks, on the levels down to FineJudgingShrink, and without guides.

private:
  const Pair & m_Pair;
  Pair         m_Testing; // With those alone, on that one level.
  Extent       m_Blocks;
};
} // namespace clreg
