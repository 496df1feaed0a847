#ifndef clregOptimizers_h
#define clregOptimizers_h

#include "Executor.h"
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

/** Four floats for each free knot. */
struct KnotMoments
{
  Buffer means;
  Buffer squares;
};

/** Writes the free knots of `moved`: those of `knots`, advanced along the gradient less the penalty's. */
void
StepKnots(const Executor &    executor,
          const Buffer &      gradient,
          const KnotStep &    step,
          const Buffer &      knots,
          const KnotMoments & moments,
          const Buffer &      moved);
} // namespace clreg

#endif
