#include "LinearStage.h"

#include "Optimizers.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr AdamSettings Adam{ 0.9, 0.99, 1e-12 };
constexpr double       StepInVoxels = 0.1;
constexpr float        FewestSamples = 32;
constexpr double       HeaderAdvantage = 1.05;

// Poses act between frames centred on the images, so that turning and shifting are nearly independent. Both have the
// moving image's axes, so that a thin axis is a row and a column of the pose.
struct Frames
{
  AffineMap sourceToWorld;
  AffineMap targetToWorld;
  double    radius = 0;
};

Frames
FramesOf(const Pair & pair, const PackedChain & initial)
{
  Vector centre = pair.fixed.BoxToWorld()({ 0.5, 0.5, 0.5 });
  for (const auto & step : initial.steps)
  {
    const auto * map = std::get_if<AffineMap>(&step);
    centre = map != nullptr ? (*map)(centre) : centre;
  }
  const Volume &  moving = pair.moving.At(1).image;
  const AffineMap axes = moving.indexToWorld.Orientation();
  const Vector    lengths = pair.fixed.BoxToWorld().Scales();
  const auto      dimension =
    static_cast<double>(std::count_if(lengths.begin(), lengths.end(), [](double length) { return length > 0; }));
  return { AffineMap::Translation(centre) * axes, AffineMap::Translation(CentreOf(moving)) * axes,
           (lengths[0] + lengths[1] + lengths[2]) / (dimension * std::sqrt(12.0)) };
}

// A single slice must stay in its plane, and a few slices cannot tell a scale or shear across them.
int
FrozenParameters(Extent movingSize, bool isRigid)
{
  constexpr int fewestToScale = 4;
  const Index   size = IndexOf(movingSize);
  int           frozen = 0;
  for (int entry = 0; entry < 12; ++entry)
  {
    const int  row = entry / 4;
    const int  column = entry % 4;
    const bool leavesPlane = column == 3 ? size[row] == 1 : size[(row + 1) % 3] == 1 || size[(row + 2) % 3] == 1;
    const bool isFrozen = isRigid || column == 3 ? leavesPlane : std::min(size[row], size[column]) < fewestToScale;
    frozen |= isFrozen ? 1 << entry : 0;
  }
  return frozen;
}

// Moves each start's map, and returns how well each then fits.
std::vector<Information>
RunRound(const Pair &         pair,
         const PackedChain &  initial,
         const Frames &       frames,
         const LinearRound &  round,
         std::vector<Start> & starts)
{
  const auto        count = static_cast<int>(starts.size());
  const char *      stage = round.isRigid ? "rigid" : "affine";
  MutualInformation metric = pair.MetricOn(round.shrink, round.samples, initial, frames.sourceToWorld.Inverse(), count);
  PoseStep          step{ {},
                 ToPointMap<float>(pair.moving.At(round.shrink).image.indexToWorld.Inverse() * frames.targetToWorld),
                 static_cast<float>(frames.radius),
                 round.isRigid ? 1 : 0,
                 FrozenParameters(pair.moving.At(1).image.size, round.isRigid) };

  std::vector<Pose>            poses(count);
  std::vector<PointMap<float>> maps(count);
  for (int n = 0; n < count; ++n)
  {
    poses[n].map = ToPointMap<float>(frames.targetToWorld.Inverse() * starts[n].map * frames.sourceToWorld);
    maps[n] = ComposeMaps(&step.toIndex, &poses[n].map);
  }
  const Buffer poseBuffer = pair.executor.Upload(poses);
  const Buffer mapBuffer = pair.executor.Upload(maps);
  for (int n = 0; n < round.iterations; ++n)
  {
    metric.Evaluate(mapBuffer);
    step.adam = Adam.StepAt(n, StepInVoxels * round.shrink * pair.schedule.finestSpacing * (round.iterations - n) /
                                 round.iterations);
    StepPoses(pair.executor, metric.Gradient(), metric.Blocks(), step, count, poseBuffer, mapBuffer);
    pair.monitor.EndIteration(stage, round.shrink, CostOf(round),
                              [&]
                              {
                                const std::vector<Information> fits = metric.Results();
                                return std::max_element(fits.begin(), fits.end(),
                                                        [](Information a, Information b)
                                                        { return a.mutual < b.mutual; })
                                  ->mutual;
                              });
  }

  poses = pair.executor.Download<Pose>(poseBuffer, count);
  for (int n = 0; n < count; ++n)
  {
    const AffineMap pose = ToAffineMap(poses[n].map);
    const AffineMap exact = round.isRigid ? AffineMap::Translation(pose({})) * pose.Orientation() : pose;
    starts[n].map = frames.targetToWorld * exact * frames.sourceToWorld.Inverse();
  }
  pair.monitor.EndStage(stage + (" 1/" + std::to_string(round.shrink)));
  return metric.Results();
}

// Mutual information flatters a small overlap, so that is held against a start.
std::optional<std::size_t>
BestOf(const std::vector<Information> & fits)
{
  std::optional<std::size_t> best;
  double                     bestScore = 0;
  for (std::size_t n = 0; n < fits.size(); ++n)
  {
    const double score = fits[n].mutual * std::sqrt(fits[n].samples) * (n == 0 ? HeaderAdvantage : 1);
    if (fits[n].samples >= FewestSamples && (!best || score > bestScore))
    {
      best = n;
      bestScore = score;
    }
  }
  return best;
}
} // namespace

std::optional<Start>
FitLinear(const Pair & pair, const PackedChain & initial, std::vector<Start> starts)
{
  const Frames frames = FramesOf(pair, initial);
  for (const LinearRound & round : pair.schedule.linear)
  {
    const std::optional<std::size_t> best = BestOf(RunRound(pair, initial, frames, round, starts));
    if (!best)
    {
      return {};
    }
    starts = { starts[*best] };
  }
  return starts.front();
}
} // namespace clreg
