#pragma once

#include "Diagnostics/Relation.h"
#include "Plan/InputChecks.h"

namespace clreg
{
inline constexpr int MostSamples = 500000; ///< With a lattice's rounding, still within what a histogram can count.

/** Writes plans for one pair. */
class Planner
{
public:
  Planner(const Pair & pair, const RegistrationSettings & settings);

  /** The caller's plan, or that of the caller's StagePlans, or the default. It may leave much open. */
  Plan
  Draft() const;

  /** That stage with nothing left open. `relation`, as of the stage before, is for a deformation that has no terms.
   * Throws an InputError if its grid is too fine to hold. */
  Stage
  Completed(const Plan & plan, std::size_t index, const Relation & relation) const;

  /** Whether the finest grid asked for is finer than a link can have. */
  bool
  Widens(const Stage & stage) const;

  /** The short fit that every trial of the search gets. */
  Stage
  SearchStage(const Stage & first) const;

  /** Between close rivals, since the coarsest level can hide what tells a shape from itself upside down. */
  Level
  RunOffLevel() const;

private:
  Stage
  StageOf(const StagePlan & given) const;

  std::vector<Level>
  LinearLevels(bool isBeforeLinear, bool isBeforeSpline) const;

  std::vector<Level>
  SplineLevels(Metric metric) const;

  void
  FillLevel(Level & level, const Stage & stage, Metric metric) const;

  int
  SamplesOn(int shrink, int mostCounted) const;

  double
  SavedBytes(const std::vector<Level> & levels) const;

  const Pair &                 m_Pair;
  const RegistrationSettings & m_Settings;
  double                       m_DrawnPerCounted = 1;
};
} // namespace clreg
