#include "Solver/Adam.h"

#include "ControlPointStepProgram.h"
#include "Models/LinkGrid.h"
#include "OptimizerProgram.h"

namespace clreg
{
namespace
{
constexpr float Epsilon = 1e-12F;

CLREG_VECTORIZED void
StepRow(const ControlPointStep step, const float * gradient, float * moments, float * controlPoints)
{
  CLREG_SIMD
  for (std::ptrdiff_t x = 0; x < step.grid.free.x; ++x)
  {
    MoveControlPoint(&step, gradient + 4 * x, moments + 4 * x, controlPoints + 4 * x, controlPoints + 4 * x);
    controlPoints[4 * x + 3] = 0; // Without a gap, the stores can be whole vectors.
  }
}
} // namespace

AdamStep
AdamStepAt(const Optimizer & optimizer, int iteration, double length)
{
  // The moments are kept corrected, so the old ones' share is their weight before over the weight now.
  const auto kept = [iteration](double decay)
  { return decay * (1 - std::pow(decay, iteration)) / (1 - std::pow(decay, iteration + 1)); };
  const double mean = kept(optimizer.meanDecay.value());
  const double square = kept(optimizer.squareDecay.value());
  return { static_cast<float>(mean),
           static_cast<float>(square),
           static_cast<float>(1 - mean),
           static_cast<float>(1 - square),
           Epsilon,
           static_cast<float>(length) };
}

double
StepLengthAt(const Level & level, int iteration, double voxel, double slowingShare)
{
  return level.step * level.shrink * voxel *
         std::min(1.0, (level.iterations - iteration) / (slowingShare * level.iterations));
}

void
StepPoses(const Executor & executor,
          const Buffer &   partials,
          int              blocks,
          const PoseStep & step,
          int              count,
          const Buffer &   poses,
          const Buffer &   maps)
{
  if (executor.OnDevice())
  {
    executor.Launch({ OptimizerProgram, "StepPoses" }, OverGroups(1, count), partials, blocks, step, poses, maps);
    return;
  }
  for (int index = 0; index < count; ++index)
  {
    PointMap<float> gradient{};
    for (int n = 0; n < 12 * blocks; ++n)
    {
      gradient.m[n % 12] += HostData(partials)[12 * blocks * index + n];
    }
    Pose & pose = HostData<Pose>(poses)[index];
    AdvancePose(&step, &pose, &gradient);
    HostData<PointMap<float>>(maps)[index] = ComposeMaps(&step.toIndex, &pose.map);
  }
}

ControlPointStepper::ControlPointStepper(const Executor & executor, ControlGrid grid)
  : moments(executor.Zeros(4 * CountOf(grid.free)))
  , m_Executor(executor)
  , m_Moved(executor.OnDevice() ? executor.Zeros(4 * CountOf(grid.padded)) : Buffer())
{
}

void
ControlPointStepper::Step(const Buffer &           gradient,
                          const DeferredGradient & deferred,
                          const ControlPointStep & step,
                          Buffer &                 controlPoints)
{
  if (m_Executor.OnDevice())
  {
    const Extent    size = step.grid.free;
    const PlaneRule gather = deferred.gather.planes ? deferred.gather.rule : PlaneRule{ {}, {}, DivideUp(128, size.x) };
    m_Executor.Launch({ ControlPointStepProgram, "StepControlPoints" },
                      OverGroups(DivideUp(size.y, gather.rows), size.z), gather, deferred.gather.planes, gradient,
                      deferred.diffusion, deferred.strain.first, deferred.strain.second, deferred.consistency.first,
                      deferred.consistency.second, step, moments, controlPoints, m_Moved);
    std::swap(controlPoints, m_Moved);
    return;
  }
  ForEachFreeRow(m_Executor, step.grid,
                 [&](int first, Extent at)
                 {
                   StepRow(step, HostData(gradient) + first, HostData(moments) + first,
                           HostData(controlPoints) + PaddedOffset(step.grid, at));
                 });
}
} // namespace clreg
