#include "Models/LinearStage.h"

#include "Initialization/Search.h"
#include "Metric/MutualInformation.h"
#include "Metric/SampledMoments.h"
#include "Optimizers/Optimizers.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr AdamSettings Adam{ 0.9, 0.99, 1e-12 };
constexpr float        FewestSamples = 32;
constexpr double       HeaderAdvantage = 1.05;
constexpr std::size_t  KeptStarts = 4;
constexpr double       RivalShare = 0.6;

// Poses act between frames centred on the images, so that rotating and shifting are nearly independent. Both have the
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
FrozenParameters(Extent movingSize, TransformKind kind)
{
  const bool    isRigid = kind != TransformKind::Affine;
  constexpr int fewestToScale = 4;
  const Index   size = IndexOf(movingSize);
  int           frozen = 0;
  for (int entry = 0; entry < 12; ++entry)
  {
    const int  row = entry / 4;
    const int  column = entry % 4;
    const bool leavesPlane = column == 3 ? size[row] == 1 : size[(row + 1) % 3] == 1 || size[(row + 2) % 3] == 1;
    const bool isFrozen = isRigid || column == 3 ? leavesPlane : std::min(size[row], size[column]) < fewestToScale;
    const bool isFree = entry == 1 && isRigid ? kind == TransformKind::Similarity
                                              : !isFrozen && (column == 3 || kind != TransformKind::Translation);
    frozen |= isFree ? 0 : 1 << entry;
  }
  return frozen;
}

struct Fit
{
  double value;
  double samples;
};

std::vector<Fit>
FitsOf(const MutualInformation & metric)
{
  std::vector<Fit> fits;
  for (const Information & information : metric.Results())
  {
    fits.push_back({ information.mutual, information.samples });
  }
  return fits;
}

std::vector<Fit>
FitsOf(const SampledMoments & metric)
{
  const MomentFit fit = metric.Result();
  return { { fit.value, fit.count } };
}

// Takes out what rounding added to a pose.
AffineMap
Exact(const AffineMap & pose, TransformKind kind)
{
  const double scale = kind == TransformKind::Similarity ? std::cbrt(pose.Determinant()) : 1;
  return kind == TransformKind::Affine
           ? pose
           : AffineMap::Translation(pose({})) * pose.Orientation() * AffineMap::Scaling({ scale, scale, scale });
}

// Moves each start's map, and returns how well each then fits.
template <typename TMetric>
std::vector<Fit>
Climb(const Pair & pair, const Frames & frames, const LinearRound & round, TMetric metric, std::vector<Start> & starts)
{
  const auto count = static_cast<int>(starts.size());
  PoseStep   step{ {},
                 ToPointMap<float>(pair.moving.At(round.shrink).image.indexToWorld.Inverse() * frames.targetToWorld),
                 static_cast<float>(frames.radius),
                 round.kind != TransformKind::Affine ? 1 : 0,
                 FrozenParameters(pair.moving.At(1).image.size, round.kind) };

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
    step.adam = Adam.StepAt(n, round.stepInVoxels * round.shrink * pair.schedule.finestSpacing *
                                 (round.iterations - n) / round.iterations);
    StepPoses(pair.executor, metric.Gradient(), metric.Blocks(), step, count, poseBuffer, mapBuffer);
    pair.monitor.EndIteration(
      round.kind, round.shrink, round.metric, CostOf(round),
      [&]
      {
        const std::vector<Fit> fits = FitsOf(metric);
        return std::max_element(fits.begin(), fits.end(), [](Fit a, Fit b) { return a.value < b.value; })->value;
      });
  }

  poses = pair.executor.Download<Pose>(poseBuffer, count);
  for (int n = 0; n < count; ++n)
  {
    starts[n].map =
      frames.targetToWorld * Exact(ToAffineMap(poses[n].map), round.kind) * frames.sourceToWorld.Inverse();
  }
  return FitsOf(metric);
}

// Mutual information flatters a small overlap, by about a tenth of its cells over the voxels that fill them, so that
// is held against a start. So is doubting the headers, and doubting the other guesses too.
double
ScoreOf(const Start & start, Fit fit, int bins, double voxelsPerSample)
{
  const double trust = start.name == "headers" ? HeaderAdvantage : start.name == "search" ? 1 / HeaderAdvantage : 1;
  const double byChance = 0.1 * bins * bins / (fit.samples * std::min(voxelsPerSample, 1.0));
  return (fit.value * trust - byChance) * std::sqrt(fit.samples);
}

bool
AreAlike(const AffineMap & a, const AffineMap & b, const AffineMap & boxToWorld, double tolerance)
{
  constexpr std::array corners{ Vector{ 0, 0, 0 }, Vector{ 1, 1, 0 }, Vector{ 1, 0, 1 }, Vector{ 0, 1, 1 } };
  return std::all_of(corners.begin(), corners.end(),
                     [&](const Vector & corner)
                     {
                       const Vector u = a(boxToWorld(corner));
                       const Vector v = b(boxToWorld(corner));
                       return std::hypot(u[0] - v[0], u[1] - v[1], u[2] - v[2]) < tolerance;
                     });
}

// Returns the best start, moved, and then its distinct rivals, up to `kept` in all. Only mutual information can take
// several.
std::vector<Start>
RunRound(const Pair &        pair,
         const PackedChain & initial,
         const LinearRound & round,
         std::vector<Start>  starts,
         std::size_t         kept)
{
  const Frames           frames = FramesOf(pair, initial);
  const Level &          moving = pair.moving.At(round.shrink);
  const Samples          samples = pair.SamplesOn(round.shrink, round.samples, initial, frames.sourceToWorld.Inverse());
  const std::vector<Fit> fits =
    round.metric == Metric::MutualInformation
      ? Climb(pair, frames, round,
              MutualInformation(pair.executor, samples, moving.image, moving.mask, static_cast<int>(starts.size()),
                                round.bins),
              starts)
      : Climb(pair, frames, round,
              SampledMoments(pair.executor, samples, moving.image, moving.mask, pair.RuleFor(round.metric)), starts);

  const Level & fixed = pair.fixed.At(round.shrink);
  const double  voxelsPerSample = static_cast<double>(CountOf(fixed.image.size)) / samples.count;
  std::multimap<double, Start, std::greater<>> ranked;
  for (std::size_t n = 0; n < fits.size(); ++n)
  {
    if (fits[n].samples >= FewestSamples)
    {
      ranked.emplace(ScoreOf(starts[n], fits[n], round.bins, voxelsPerSample), starts[n]);
    }
  }
  starts.clear();
  for (auto next = ranked.begin(); next != ranked.end() && starts.size() < kept; ++next)
  {
    const auto isTwin = [&](const Start & better)
    {
      return AreAlike(better.map, next->second.map, pair.fixed.BoxToWorld(),
                      2 * round.shrink * pair.schedule.finestSpacing);
    };
    if (starts.empty() ||
        (next->first > RivalShare * ranked.begin()->first && std::none_of(starts.begin(), starts.end(), isTwin)))
    {
      starts.push_back(next->second);
    }
  }
  return starts;
}

std::vector<Start>
StartsFor(const Pair & pair, const Stage & stage)
{
  const Level & fixed = pair.fixed.At(pair.schedule.coarsestShrink);
  const Level & moving = pair.moving.At(pair.schedule.coarsestShrink);
  auto [starts, anchor, pivot] = GuessesFor(pair.executor, fixed, moving);
  switch (stage.start)
  {
    case StartKind::Headers:
      return { starts[0] };
    case StartKind::Centres:
      return { starts[1] };
    case StartKind::Centroids:
      return { { "centroids", anchor } };
    case StartKind::Origins:
      return { { "origins", AffineMap::Translation(moving.image.indexToWorld({})) *
                              AffineMap::Translation(fixed.image.indexToWorld({})).Inverse() } };
    case StartKind::Best:
      break;
  }
  const TransformKind kind = stage.linear.front().kind;
  const bool          rotations = kind != TransformKind::Translation;
  if (!rotations && starts.back().name == "axes")
  {
    starts.pop_back();
  }
  const std::vector<Start> found =
    RunRound(pair, {}, pair.schedule.SearchRound(kind), TrialsAround(anchor, pivot, pair.fixed, pair.moving, rotations),
             KeptStarts);
  pair.monitor.EndStage("search");
  starts.insert(starts.end(), found.begin(), found.end());
  return starts;
}
} // namespace

std::optional<Start>
FitLinear(const Pair & pair, const Stage & stage, const PackedChain & initial, bool choosesStart)
{
  std::vector<Start> starts = choosesStart ? StartsFor(pair, stage) : std::vector<Start>(1);
  for (auto round = stage.linear.begin(); round != stage.linear.end(); ++round)
  {
    const bool               isFirst = round == stage.linear.begin();
    const std::vector<Start> moved = RunRound(pair, initial, *round, starts, KeptStarts);
    if (moved.empty() && isFirst)
    {
      return {};
    }
    // Unrelated images can drift apart, which earns a warning and no error.
    starts = moved.empty() ? starts : moved;
    if (starts.size() > 1)
    {
      const std::vector<Start> winner = RunRound(pair, initial, pair.schedule.RunOffRound(round->kind), starts, 1);
      starts = { winner.empty() ? starts.front() : winner.front() };
    }
    pair.monitor.EndStage(NameOf(round->kind) + (" 1/" + std::to_string(round->shrink)));
  }
  return starts.front();
}
} // namespace clreg
