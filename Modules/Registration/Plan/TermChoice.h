#pragma once

#include "Diagnostics/Relation.h"

namespace clreg
{
/** What suits a deformation that one metric drives. */
struct MetricPreset
{
  double voxelsPerCell;
  double diffusion;
  double diffusionOnGivenGrid; ///< elastix's files rely on their grid in place of a penalty.
};

MetricPreset
PresetOf(Metric metric);

/** For a linear model. */
Term
LinearTermFor(Metric metric);

/** The deformation's metric: the settings', or else one that suits images that relate like this. */
Metric
SplineMetricFor(const RegistrationSettings & settings, const Relation & relation);

/** Gives a deformable stage, which has its levels, the terms that go with that metric. */
void
ChooseSplineTerms(Stage & stage, const RegistrationSettings & settings, const Relation & relation);
} // namespace clreg
