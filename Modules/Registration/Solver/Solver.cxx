#include "Solver/Solver.h"

#include "Plan/Stages.h"
#include "Solver/LinearFit.h"
#include "Solver/SplineFit.h"

namespace clreg
{
Fit
Solve(const Problem & problem)
{
  const Stage & stage = problem.stage;
  Fit           fit{ problem.before, problem.starts };
  if (!IsLinear(stage))
  {
    FitSplines(problem.pair, stage, fit);
    return fit;
  }
  for (std::size_t n = 0; n < stage.levels.size() && !fit.maps.empty(); ++n)
  {
    FitLinearLevel(problem, stage.levels[n], fit);
    fit.overlapped = n > 0 ? fit.overlapped : fit.similarities.front().samples >= FewestSamples;
    problem.isTimed ? problem.pair.monitor.EndLevel(stage.model, stage.levels[n].shrink) : void();
  }
  return fit;
}
} // namespace clreg
