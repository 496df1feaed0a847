#pragma once

#include "Compute/Executor.h"
#include "OptimizerMath.h"
#include "Terms/Gradient.h"
#include "clregPlan.h"

namespace clreg
{
/** Adam (Kingma and Ba 2015). Iterations count from 0. */
AdamStep
AdamStepAt(const Optimizer & optimizer, int iteration, double length);

/** A level's step in millimetres, which fades to nothing over the last `slowingShare` of its iterations. `voxel` is the
 * finest level's. */
double
StepLengthAt(const Level & level, int iteration, double voxel, double slowingShare);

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

/** Adam's state for the links on one grid. Each link takes over the moments of the one before it. */
class ControlPointStepper
{
public:
  ControlPointStepper(const Executor & executor, ControlGrid grid);

  /** Advances the free control points, which may then be in another buffer. */
  void
  Step(const Buffer &           gradient,
       const DeferredGradient & deferred,
       const ControlPointStep & step,
       Buffer &                 controlPoints);

  const Buffer moments; ///< Four floats for each free control point, as in MoveControlPoint.

private:
  const Executor & m_Executor;
  Buffer           m_Moved; // On a device, a penalty reads control points that other work-items move.
};
} // namespace clreg
