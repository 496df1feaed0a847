#pragma once

#include "Auto/TermChoice.h"
#include "Plan/InputChecks.h"
#include "Plan/Stages.h"

namespace clreg
{
/** Writes plans for one pair. */
class Planner
{
public:
  Planner(const Pair & pair, const RegistrationSettings & settings)
    : m_Pair(pair)
    , m_Settings(settings)
  {
  }

  /** The caller's plan, or the default. It may leave much open. */
  Plan
  Draft() const;

  /** That stage with nothing left open. A deformation that has no terms gets those that take longest. Throws an
   * InputError if its grid is too fine to hold. */
  Stage
  Completed(const Plan & plan, std::size_t index) const;

  /** The same for a deformation that `metric` is to drive. */
  Stage
  Completed(Stage stage, Metric metric, const Likeness & likeness) const;

  /** Whether the finest grid asked for is finer than a link can have. */
  bool
  Widens(const Stage & stage) const;

private:
  std::vector<Level>
  LinearLevels(bool isAfterSearch, bool isBeforeLinear, bool isBeforeSpline) const;

  std::vector<Level>
  SplineLevels(Metric metric, const Likeness & likeness) const;

  void
  FillLevel(Level & level, const Stage & stage, Metric metric) const;

  double
  SavedBytes(const std::vector<Level> & levels) const;

  const Pair &                 m_Pair;
  const RegistrationSettings & m_Settings;
};
} // namespace clreg
