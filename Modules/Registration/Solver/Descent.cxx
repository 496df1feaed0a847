#include "Registration/Descent.h"

namespace clreg
{
void
Descend(Objective & objective, int mostIterations, const Observer & observer)
{
  bool moves = true;
  for (int iteration = 0; iteration < mostIterations && moves; ++iteration)
  {
    const Wanted     wanted = observer.Wants(iteration + 1 == mostIterations);
    const CostValues values = objective.Differentiate(wanted);
    moves = objective.Step(iteration);
    observer.EndIteration(wanted, values);
  }
}
} // namespace clreg
