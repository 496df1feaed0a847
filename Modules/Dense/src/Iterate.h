#pragma once

#include "Compute/BackendChoice.h"

#include <optional>

namespace clreg
{
/** Keeps a TState on one backend, and has it take the steps that `next` gives until there is none. If the device fails
 * under Auto, a state on the CPU takes the same steps again, and then `next` may see a number of them a second time. */
template <typename TState, typename TSetup, typename TStep, typename TProgress>
BackendReport
Iterate(const Execution &                                              execution,
        const Workload &                                               workload,
        const TSetup &                                                 setup,
        const std::function<std::optional<TStep>(const TProgress &)> & next)
{
  std::vector<TStep> steps;
  const auto         job = [&](const Executor & executor)
  {
    TState state(executor, setup);
    for (const TStep & step : steps)
    {
      state.Take(step);
    }
    while (const std::optional<TStep> step = next(state.Progress()))
    {
      state.Take(steps.emplace_back(*step));
    }
  };
  return RunOnBackend(execution, workload, job);
}
} // namespace clreg
