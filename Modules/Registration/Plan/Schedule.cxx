#include "Plan/Schedule.h"

#include "clregErrors.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr double FewestVoxelsAcross = 14;
constexpr double MostSavedBytes = 90e6;
constexpr double MostAskedBytes = 1e9;
constexpr double MostSamples = 500000; // With a lattice's rounding, still within what a histogram can count.
constexpr int    RoughSamples = 32768;
constexpr int    FineSamples = 262144;

// Over the axes that have more than one voxel.
double
GeometricMean(const Vector & values, const Vector & lengths)
{
  double product = 1;
  int    count = 0;
  for (int axis = 0; axis < 3; ++axis)
  {
    product *= lengths[axis] > 0 ? values[axis] : 1;
    count += lengths[axis] > 0 ? 1 : 0;
  }
  return std::pow(product, 1.0 / count);
}

Vector
Cube(double side)
{
  return { side, side, side };
}

Metric
LinearMetricFor(Metric metric)
{
  return metric == Metric::Correlation || metric == Metric::MeanSquares ? metric : Metric::MutualInformation;
}

TransformKind
FirstKindOf(TransformKind kind)
{
  return kind == TransformKind::Translation ? kind : TransformKind::Rigid;
}

struct Habits
{
  double voxelsPerCell;
  double smoothness;
  double
    plannedSmoothness; // Where the caller chose the control points, which elastix files rely on in place of a penalty.
};

// Local correlation pins down each window, so it can carry dense control points. A metric of the whole image, or one
// between contrasts, says less about each place, and dense control points would follow its noise. Each has its own
// scale.
Habits
HabitsOf(Metric metric)
{
  switch (metric)
  {
    case Metric::LocalCorrelation:
      return { 3, 0.25, 0.25 };
    case Metric::MutualInformation:
      return { 10, 3, 1 };
    default:
      return { 6, 0.1, 0.1 };
  }
}

// The links and the iterations of each.
std::pair<int, int>
EffortOf(Metric metric, Quality quality, int shrink, bool isCoarsest)
{
  const bool isDense = metric == Metric::LocalCorrelation;
  const int  links = !isDense || (isCoarsest && shrink > 1) ? 2 : shrink > 2 ? 4 : 3;
  const int  iterations = shrink > 2 ? 20 : shrink == 2 ? 15 : isDense ? 8 : 10;
  switch (quality)
  {
    case Quality::Fast:
      return { shrink == 1 && !isCoarsest ? 1 : 2, iterations * 3 / 4 };
    case Quality::Best:
      return { isDense && shrink == 1 ? 6 : links + 1, iterations * 3 / 2 };
    default:
      return { links, iterations };
  }
}
} // namespace

Schedule::Schedule(const Scan & fixed, const Scan & moving)
  : m_BoxLengths(fixed.BoxToWorld().Scales())
{
  const Volume & image = fixed.At(1).image;
  m_WholeLengths =
    (image.indexToWorld * AffineMap::Scaling({ image.size.x - 1.0, image.size.y - 1.0, image.size.z - 1.0 })).Scales();
  finestSpacing = GeometricMean(image.indexToWorld.Scales(), m_BoxLengths);
  const double breadth = std::min(fixed.Breadth(), moving.Breadth());
  while (breadth / (2 * coarsestShrink * finestSpacing) >= FewestVoxelsAcross)
  {
    coarsestShrink *= 2;
  }
  // Samples fill the fixed box, so more are drawn where a mask or a small moving image lets few of them count.
  for (const double length : m_BoxLengths)
  {
    m_DrawnPerCounted *= length > 0 ? length / breadth : 1;
  }
  m_DrawnPerCounted = std::max(m_DrawnPerCounted, 1.0);
}

LinearRound
Schedule::Round(TransformKind kind, int shrink, int iterations, int mostSamples) const
{
  double voxels = 1;
  for (const double length : m_BoxLengths)
  {
    voxels *= 1 + length / (shrink * finestSpacing);
  }
  const double samples = std::min(std::max(voxels, 4096 * m_DrawnPerCounted), mostSamples * m_DrawnPerCounted);
  return { kind, shrink, iterations, static_cast<int>(std::min(samples, MostSamples)) };
}

LinearRound
Schedule::SearchRound(TransformKind kind) const
{
  LinearRound round = Round(kind, coarsestShrink, 20, 2048);
  round.samples = std::min(round.samples, RoughSamples / 2);
  round.bins = 16;
  round.stepInVoxels = 0.4;
  return round;
}

LinearRound
Schedule::RunOffRound(TransformKind kind) const
{
  return Round(kind, std::max(coarsestShrink / 2, 1), 30, RoughSamples);
}

Stage
Schedule::DefaultLinearStage(const RegistrationSettings & settings) const
{
  // A B-spline absorbs what error is left, so before one the linear fit is rougher.
  const bool isFinal = settings.transform != TransformKind::BSpline;
  const bool isFine = (isFinal && settings.quality != Quality::Fast) || settings.quality == Quality::Best;
  const int  samples = isFine ? FineSamples : RoughSamples;
  Stage      stage;
  stage.linear.push_back(Round(FirstKindOf(settings.transform), coarsestShrink, 80, samples));
  const int first = std::max(coarsestShrink / 2, 1);
  for (int shrink = first; shrink >= std::min(first, isFinal || isFine ? 1 : 2); shrink /= 2)
  {
    stage.linear.push_back(
      Round(isFinal ? settings.transform : TransformKind::Affine, shrink, shrink == first ? 80 : 40, samples));
    stage.linear.back().metric = LinearMetricFor(settings.metric);
  }
  return stage;
}

double
Schedule::SavedBytes(const std::vector<SplineRound> & rounds) const
{
  double bytes = 0;
  for (const SplineRound & round : rounds)
  {
    double controlPoints = round.links;
    for (int axis = 0; axis < 3; ++axis)
    {
      controlPoints *= m_WholeLengths[axis] > 0 ? m_WholeLengths[axis] / round.knotSpacing[axis] + 10 : 1;
    }
    bytes += 3 * sizeof(double) * controlPoints;
  }
  return bytes;
}

void
Schedule::CheckControlPoints(Stage & stage, const std::string & name) const
{
  if (const double bytes = SavedBytes(stage.splines); bytes > MostAskedBytes)
  {
    throw InputError(name + ": the B-spline grid is too fine to hold: its control points would take " +
                     std::to_string(std::llround(std::min(bytes / 1e9, 1e15))) + " GB, and the limit is 1 GB");
  }
  if (!stage.splines.empty() && GeometricMean(stage.splines.back().knotSpacing, m_WholeLengths) <
                                  1.9 * stage.splines.back().shrink * finestSpacing)
  {
    stage.warning = name + ": the B-spline grid was widened, since control points stay two voxels apart";
  }
}

Stage
Schedule::DefaultSplineStage(const RegistrationSettings & settings, Metric metric) const
{
  const Habits               habits = HabitsOf(metric);
  Stage                      stage;
  std::vector<SplineRound> & rounds = stage.splines;
  for (int shrink = coarsestShrink; shrink >= 1; shrink /= 2)
  {
    const auto [links, iterations] = EffortOf(metric, settings.quality, shrink, shrink == coarsestShrink);
    const double usual = habits.voxelsPerCell * shrink * finestSpacing;
    const double spacing =
      settings.gridSpacing ? std::clamp(usual, *settings.gridSpacing, *settings.gridSpacing * shrink) : usual;
    rounds.push_back({ shrink, links, iterations, Cube(spacing), settings.smoothness * habits.smoothness, metric });
    rounds.back().stepInVoxels = metric == Metric::LocalCorrelation ? 0.35 : 0.25;
  }
  if (settings.gridSpacing)
  {
    CheckControlPoints(stage, "the grid spacing");
    return stage;
  }
  while (SavedBytes(rounds) > MostSavedBytes)
  {
    const double finest = 1.05 * rounds.back().knotSpacing[0];
    for (SplineRound & round : rounds)
    {
      round.knotSpacing = Cube(std::max(round.knotSpacing[0], finest));
    }
  }
  return stage;
}

Stage
Schedule::PlannedStage(const StagePlan & plan, const RegistrationSettings & settings) const
{
  Stage stage;
  stage.start = plan.start;
  for (const LevelPlan & level : plan.levels)
  {
    const double wanted = std::clamp(level.spacing / finestSpacing, 1.0, static_cast<double>(coarsestShrink));
    const int    shrink = 1 << std::lround(std::log2(wanted));
    if (plan.transform == TransformKind::BSpline)
    {
      stage.splines.push_back({ shrink, 2, 20, level.knotSpacing,
                                plan.smoothness * settings.smoothness * HabitsOf(plan.metric).plannedSmoothness,
                                plan.metric, plan.bins });
      continue;
    }
    // With no search before it, the first round must reach further.
    const bool isFirst = stage.linear.empty();
    stage.linear.push_back(Round(plan.transform, shrink, isFirst ? 160 : 60, shrink > 1 ? RoughSamples : FineSamples));
    stage.linear.back().metric = LinearMetricFor(plan.metric);
    stage.linear.back().bins = plan.bins;
    stage.linear.back().stepInVoxels *= isFirst ? 2 : 1;
  }
  CheckControlPoints(stage, plan.name);
  return stage;
}

double
CostOf(const LinearRound & round)
{
  return round.samples;
}

double
CostOf(const SplineRound & round, const Scan & fixed)
{
  return static_cast<double>(CountOf(fixed.At(round.shrink).image.size));
}
} // namespace clreg
