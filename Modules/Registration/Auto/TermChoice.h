#pragma once

#include "Quality/IntensityLine.h"

// What suits a deformation that one metric drives.
namespace clreg
{
/** Beyond it blur has mixed the values, and squared differences would shift edges. */
inline constexpr int CoarsestShrinkWithSquares = 2;

/** What was seen of the images before it. */
struct Likeness
{
  IntensityLine line{};
  double        alignment = 0; ///< Of their edges, on the level that judges deformations.
  double        agreement = 0; ///< Likewise.

  bool
  IsOneContrast() const;

  /** Whether the values agree far better than the edges, as where a linear map has left like images apart. */
  bool
  HasUnexplainedEdges() const;
};

double
VoxelsPerCell(Metric metric, int shrink, bool isCoarsest, const Likeness & likeness);

/** For a linear model. */
Term
LinearTermFor(Metric metric);

/** What joins mutual information in a linear stage, unless the images plainly have one contrast. */
Term
EdgeTerm();

/** Of a deformation that the metric drives. `isOurChoice` allows a sum of two. */
std::vector<Term>
SimilaritiesFor(Metric metric, bool isOurChoice, const IntensityLine & line);

/** Gives a deformable stage, which has its levels, the terms that go with the metric. */
void
ChooseSplineTerms(
  Stage & stage, const Pair & pair, const RegistrationSettings & settings, Metric metric, const IntensityLine & line);
} // namespace clreg
