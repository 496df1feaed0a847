#pragma once

#include "Compute/Executor.h"
#include "OptimizerMath.h"
#include "clregPlan.h"

namespace clreg
{
/** Iterations count from 0. */
AdamStep
AdamStepAt(const Optimizer & optimizer, int iteration, double length);

/** Advances each of `count` poses by the sum of its `blocks` partial gradients, and writes its map to moving indices.
 */
void
StepPoses(const Executor & executor,
          const Buffer &   partials,
          int              blocks,
          const PoseStep & step,
          int              count,
          const Buffer &   poses,
          const Buffer &   maps);

/** Advances the free control points. `moments` is twice as long as the gradient, and starts as zeros. */
void
StepControlPoints(const Executor &         executor,
                  const Buffer &           gradient,
                  const ControlPointStep & step,
                  const Buffer &           moments,
                  const Buffer &           controlPoints);
} // namespace clreg
