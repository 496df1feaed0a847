#ifndef clregOptimizers_h
#define clregOptimizers_h

#include "Compute/Executor.h"
#include "OptimizerMath.h"

namespace clreg
{
struct AdamSettings
{
  double meanDecay;
  double squareDecay;
  double epsilon;

  /** Iterations count from 0. */
  AdamStep
  StepAt(int iteration, double length) const;
};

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

/** Four floats for each free control point. */
struct ControlPointMoments
{
  Buffer means;
  Buffer squares;
};

/** Writes the free control points of `moved`: those of `controlPoints`, advanced along the gradient less the penalty's.
 */
void
StepControlPoints(const Executor &            executor,
                  const Buffer &              gradient,
                  const ControlPointStep &    step,
                  const Buffer &              controlPoints,
                  const ControlPointMoments & moments,
                  const Buffer &              moved);
} // namespace clreg

#endif
