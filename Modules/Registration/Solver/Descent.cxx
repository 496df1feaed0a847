#include "Solver/Descent.h"

#include "Terms/Terms.h"

namespace clreg
{
void
Descend(Objective & objective, const Schedule & schedule, Monitor & monitor)
{
  const Level & level = schedule.level;
  const Metric  metric = MetricOf(TermsOn(schedule.stage, level));
  for (int n = 0; n < level.iterations; ++n)
  {
    const double fading = std::min(1.0, (level.iterations - n) / (schedule.slowingShare * level.iterations));
    objective.Differentiate(monitor.WantsMetric());
    objective.Step(AdamStepAt(schedule.stage.optimizer, n, level.step * level.shrink * schedule.voxel * fading));
    monitor.EndIteration(schedule.stage.model, level.shrink, metric, schedule.workEach,
                         [&] { return objective.Similarity(); });
  }
}
} // namespace clreg
