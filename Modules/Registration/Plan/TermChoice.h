#pragma once

#include "Diagnostics/IntensityLine.h"

// What suits a deformation that one metric drives.
namespace clreg
{
/** What was seen of the images before it. */
struct Likeness
{
  IntensityLine line{};
  double        alignment = 0; ///< Of their edges, on the level that judges deformations.
};

double
VoxelsPerCell(Metric metric, int shrink, bool isCoarsest, const Likeness & likeness);

/** elastix's files rely on their grid in place of a penalty. */
double
DiffusionOnGivenGrid(Metric metric);

/** For a linear model. */
Term
LinearTermFor(Metric metric);

/** Gives a deformable stage, which has its levels, the terms that go with the metric. */
void
ChooseSplineTerms(
  Stage & stage, const Pair & pair, const RegistrationSettings & settings, Metric metric, const IntensityLine & line);
} // namespace clreg
