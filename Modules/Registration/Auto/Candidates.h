#pragma once

#include "Auto/Tuning.h"
#include "Solver/Solver.h"

// What the searches for a start share.
namespace clreg
{
struct Candidate
{
  StartKind from;
  AffineMap map;
  double    score = 0;
  double    shared = 0; // The overlap, in samples.

  bool
  IsMirrored() const
  {
    return map.Determinant() < 0;
  }
};
using Candidates = std::vector<Candidate>;

/** Starts that are fitted together on one level. */
struct Round
{
  TransformKind model;
  Tuning::Round effort;
  int           shrink;
  int           samples;
  Candidates    candidates;
  bool          isTimed = true;
};

void
Append(Candidates & candidates, const std::vector<AffineMap> & trials);

/** Best first. */
void
SortByScore(Candidates & candidates);

/** The factor by which its map shrinks a volume, or 1. Samples that crowd together say less. */
double
ShrinkingOf(const Candidate & candidate, int dimension);

/** A factor on its score. Overruling the headers is held against a start. So are overruling the other guesses, a large
 * turn and a large scale. */
double
TrustIn(const Candidate & candidate, int dimension);

inline TransformKind
RigidAtMost(TransformKind model)
{
  return model == TransformKind::Translation ? model : TransformKind::Rigid;
}

Fit
Solved(const Pair & pair, const Round & round, const std::vector<Term> & terms);
} // namespace clreg
