#include "Optimizers/Optimizers.h"

#include "OptimizerProgram.h"

namespace clreg
{
namespace
{
struct ControlPointArrays
{
  const float * gradient;
  const float * controlPoints;
  float *       means;
  float *       squares;
  float *       moved;
};

// Control points side by side whose neighbours lie at the same offsets.
CLREG_VECTORIZED void
StepControlPointRun(
  const ControlPointStep step, const ControlPointArrays arrays, int row, int firstX, std::ptrdiff_t count)
{
  const ControlPointNeighbours neighbours = NeighboursOf(&step, firstX, row % step.free.y, row / step.free.y);
  const std::ptrdiff_t         first = 4 * (std::ptrdiff_t{ row } * step.free.x + firstX);
  CLREG_SIMD
  for (std::ptrdiff_t x = 0; x < count; ++x)
  {
    CLREG_UNROLL
    for (int component = 0; component < 4; ++component)
    {
      const std::ptrdiff_t n = first + 4 * x + component;
      const std::ptrdiff_t own = neighbours.offset + 4 * x + component;
      const Moments        moments =
        UpdateMoments(step.adam, arrays.means[n], arrays.squares[n],
                      arrays.gradient[n] + PenaltyPull(&step, arrays.controlPoints + own, neighbours, component));
      arrays.means[n] = moments.mean;
      arrays.squares[n] = moments.square;
      arrays.moved[own] = MovedControlPoint(&step, arrays.controlPoints[own], moments, component);
    }
  }
}
} // namespace

AdamStep
AdamSettings::StepAt(int iteration, double length) const
{
  // The moments are kept corrected, so the old ones' share is their weight before over the weight now.
  const auto kept = [iteration](double decay)
  { return decay * (1 - std::pow(decay, iteration)) / (1 - std::pow(decay, iteration + 1)); };
  return { static_cast<float>(kept(meanDecay)),
           static_cast<float>(kept(squareDecay)),
           static_cast<float>(1 - kept(meanDecay)),
           static_cast<float>(1 - kept(squareDecay)),
           static_cast<float>(epsilon),
           static_cast<float>(length) };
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

void
StepControlPoints(const Executor &            executor,
                  const Buffer &              gradient,
                  const ControlPointStep &    step,
                  const Buffer &              controlPoints,
                  const ControlPointMoments & moments,
                  const Buffer &              moved)
{
  if (executor.OnDevice())
  {
    executor.Launch({ OptimizerProgram, "StepControlPoints" }, OverItems(static_cast<int>(4 * CountOf(step.free))),
                    gradient, step, controlPoints, moments.means, moments.squares, moved);
    return;
  }
  const ControlPointArrays arrays{ HostData(gradient), HostData(controlPoints), HostData(moments.means),
                                   HostData(moments.squares), HostData(moved) };
  executor.ParallelForRows(step.free,
                           [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                           {
                             for (auto row = static_cast<int>(begin); row < end; ++row)
                             {
                               StepControlPointRun(step, arrays, row, 0, 1);
                               StepControlPointRun(step, arrays, row, 1, step.free.x - 2);
                               StepControlPointRun(step, arrays, row, step.free.x - 1, 1);
                             }
                           });
}
} // namespace clreg
