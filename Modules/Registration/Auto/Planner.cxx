#include "Auto/Planner.h"

#include "Auto/Tuning.h"
#include "Quality/Relation.h"
#include "Terms/Terms.h"
#include "clregErrors.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr double MostAskedBytes = 1e9;

Vector
Cube(double side)
{
  return { side, side, side };
}

Tuning::Effort
EffortOf(Metric metric, Quality quality, int shrink, bool isCoarsest)
{
  const bool isDense = metric == Metric::LocalCorrelation;
  const auto [links, iterations, step] =
    isDense ? Tuned.levels.ofLocalCorrelation.at(shrink > 2 ? (isCoarsest ? 3 : 2) : shrink - 1)
            : Tuned.levels.ofOthers;
  switch (quality)
  {
    case Quality::Fast:
      return { shrink == 1 && !isCoarsest ? 1 : 2, iterations, step };
    case Quality::Best:
      return { isDense && shrink == 1 ? 6 : links + 1, 2 * iterations, isDense ? 0.75 * step : step };
    default:
      return { links, iterations, step };
  }
}

// The same reach in fewer iterations, which end less precisely.
void
Hasten(Stage & stage)
{
  for (Level & level : stage.levels)
  {
    level.iterations /= Tuned.levels.haste;
    level.step *= Tuned.levels.haste;
  }
  stage.optimizer.meanDecay = stage.optimizer.meanDecay.value_or(Tuned.meanDecay);
}
} // namespace

Plan
Planner::Draft() const
{
  Plan             plan = m_Settings.plan;
  const Guidance & guidance = m_Settings.guidance;
  if (plan.stages.empty())
  {
    const bool deforms = m_Settings.transform == TransformKind::BSpline;
    // An affine map would deform along every axis.
    const Stage linear{ !deforms        ? m_Settings.transform
                        : guidance.axis ? TransformKind::Rigid
                                        : TransformKind::Affine };
    plan.stages = { linear };
    if (m_Settings.initial || guidance.HasGuides() || plan.start.method != StartKind::Best)
    {
      // As the starts would, so that a free fit does not make up for a turn with a shear.
      plan.stages = {
        { linear.model == TransformKind::Translation ? linear.model : TransformKind::Rigid, { { "mi" } } }, linear
      };
      plan.stages.back().continues = true;
    }
    if (deforms)
    {
      plan.stages.push_back({ TransformKind::BSpline, {}, {}, {}, false, "the grid spacing" });
    }
  }

  StartKind & start = plan.start.method;
  if (start == StartKind::Initial && !m_Settings.initial)
  {
    throw InputError("the plan's start.method is initial, but no initial transform is given");
  }
  if (start == StartKind::Guides && !guidance.HasGuides())
  {
    throw InputError("the plan's start.method is guides, but no guides are given");
  }
  if ((guidance.axis || guidance.rigidMask) && std::all_of(plan.stages.begin(), plan.stages.end(), IsLinear))
  {
    throw InputError("a rigid mask or an axis constrains a deformation, but there is no bspline stage");
  }
  start = guidance.HasGuides() && start == StartKind::Best ? StartKind::Guides : start;
  const auto & rows = plan.start.matrix.rows;
  if (m_Pair.dimension == 2 &&
      std::hypot(rows[2][0], rows[2][1], rows[2][3]) + std::hypot(rows[0][2], rows[1][2]) > 1e-6)
  {
    throw InputError("the plan's start.matrix leaves the plane of 2-D images");
  }
  start = m_Settings.initial                                      ? StartKind::Initial
          : start == StartKind::Best && !IsLinear(plan.stages[0]) ? StartKind::Headers
                                                                  : start;
  for (std::size_t n = 0; n < plan.stages.size(); ++n)
  {
    Stage & stage = plan.stages[n];
    stage.name = stage.name.empty() ? "the plan's stages[" + std::to_string(n) + "]" : stage.name;
    stage.terms =
      IsLinear(stage) && stage.terms.empty() ? std::vector{ LinearTermFor(m_Settings.metric) } : stage.terms;
    for (Level & level : stage.levels)
    {
      if (level.voxelSpacing > 0)
      {
        const double shrink = std::clamp<double>(level.voxelSpacing / m_Pair.finestSpacing, 1, m_Pair.coarsestShrink);
        level.shrink = 1 << std::lround(std::log2(shrink));
        level.voxelSpacing = 0;
      }
    }
  }
  return plan;
}

Stage
Planner::Completed(const Plan & plan, std::size_t index) const
{
  Stage stage = plan.stages[index];
  if (stage.levels.empty() && IsLinear(stage))
  {
    const auto next = plan.stages.begin() + static_cast<std::ptrdiff_t>(index) + 1;
    const bool isAfterSearch = index == 0 && plan.start.method == StartKind::Best;
    const bool isBeforeSpline =
      std::any_of(next, plan.stages.end(), [](const Stage & later) { return !IsLinear(later) && !later.isDropped; });
    stage.levels = LinearLevels(isAfterSearch, next != plan.stages.end() && IsLinear(*next), isBeforeSpline);
    if (isAfterSearch && isBeforeSpline && m_Settings.quality != Quality::Best)
    {
      Hasten(stage);
    }
  }
  return Completed(stage, stage.terms.empty() ? Metric::LocalCorrelation : MetricOf(stage.terms), {});
}

Stage
Planner::Completed(Stage stage, Metric metric, const Likeness & likeness) const
{
  if (stage.levels.empty())
  {
    stage.levels = SplineLevels(metric, likeness);
  }
  for (Level & level : stage.levels)
  {
    FillLevel(level, stage, metric);
  }
  if (stage.terms.empty())
  {
    ChooseSplineTerms(stage, m_Pair, m_Settings, metric, likeness.line);
  }
  for (Term & term : stage.terms)
  {
    FillSettings(term);
  }
  stage.optimizer.meanDecay = stage.optimizer.meanDecay.value_or(IsLinear(stage) ? UsualMeanDecay : Tuned.meanDecay);
  stage.optimizer.squareDecay =
    stage.optimizer.squareDecay.value_or(IsLinear(stage) ? UsualSquareDecay : Tuned.levels.splineSquareDecay);

  if (const double bytes = IsLinear(stage) ? 0 : SavedBytes(stage.levels); bytes > MostAskedBytes)
  {
    throw InputError(stage.name + ": the B-spline grid is too fine to hold: its control points would take " +
                     std::to_string(std::llround(std::min(bytes / 1e9, 1e15))) + " GB, and the limit is 1 GB");
  }
  return stage;
}

// What a level that the caller chose leaves open. There may be no search before the first, so it reaches further.
void
Planner::FillLevel(Level & level, const Stage & stage, Metric metric) const
{
  const auto fill = [](auto & value, auto usual) { value = value != decltype(usual){} ? value : usual; };
  level.shrink = std::min(level.shrink, m_Pair.coarsestShrink);
  if (IsLinear(stage))
  {
    const bool isFirst = &level == stage.levels.data();
    fill(level.iterations, isFirst ? 160 : 60);
    fill(level.step, isFirst ? 2 * Tuned.levels.linearStep : Tuned.levels.linearStep);
    fill(level.samples, m_Pair.SampleCount(level.shrink, level.shrink > 1 ? RoughSamples : Tuned.levels.fineSamples));
    return;
  }
  fill(level.iterations, 20);
  fill(level.step, Tuned.levels.ofOthers.step);
  fill(level.links, 2);
  fill(level.gridSpacing, Cube(VoxelsPerCell(metric, level.shrink, level.shrink == m_Pair.coarsestShrink, {}) *
                               level.shrink * m_Pair.finestSpacing));
}

// A B-spline absorbs what error is left, so before one the linear fit is rougher.
std::vector<Level>
Planner::LinearLevels(bool isAfterSearch, bool isBeforeLinear, bool isBeforeSpline) const
{
  const bool isFine = (!isBeforeSpline && m_Settings.quality != Quality::Fast) || m_Settings.quality == Quality::Best;
  const int  first =
    isAfterSearch ? FineJudgingShrink(m_Pair) : std::max(m_Pair.coarsestShrink / (isBeforeLinear ? 1 : 2), 1);
  const int          last = isBeforeLinear ? first : std::min(first, !isBeforeSpline || isFine ? 1 : 2);
  std::vector<Level> levels;
  for (int shrink = first; shrink >= last; shrink /= 2)
  {
    levels.push_back({ shrink,
                       shrink == first && !(isAfterSearch && isBeforeSpline) ? 2 * Tuned.levels.linearIterations
                                                                             : Tuned.levels.linearIterations,
                       Tuned.levels.linearStep,
                       m_Pair.SampleCount(shrink, isFine ? Tuned.levels.fineSamples : RoughSamples) });
  }
  return levels;
}

std::vector<Level>
Planner::SplineLevels(Metric metric, const Likeness & likeness) const
{
  const std::optional<double> asked = m_Settings.gridSpacing;
  std::vector<Level>          levels;
  for (int shrink = m_Pair.coarsestShrink; shrink >= 1; shrink /= 2)
  {
    const auto [links, iterations, step] =
      EffortOf(metric, m_Settings.quality, shrink, shrink == m_Pair.coarsestShrink);
    const double cell = VoxelsPerCell(metric, shrink, shrink == m_Pair.coarsestShrink, likeness);
    const double usual = (m_Settings.guidance.rigidMask ? std::min(cell, Tuned.levels.rigidRegionsCell) : cell) *
                         shrink * m_Pair.finestSpacing;
    const int patience = m_Settings.guidance.HasGuides() ? Tuned.guides.patience : 1;
    levels.push_back({ shrink, patience * iterations, step, 0, links,
                       Cube(asked ? std::clamp(usual, *asked, *asked * shrink) : usual) });
  }
  while (!asked && SavedBytes(levels) > Tuned.levels.mostSavedBytes)
  {
    const double finest = 1.05 * levels.back().gridSpacing[0];
    for (Level & level : levels)
    {
      level.gridSpacing = Cube(std::max(level.gridSpacing[0], finest));
    }
  }
  return levels;
}

bool
Planner::Widens(const Stage & stage) const
{
  const Level & last = stage.levels.back();
  return !IsLinear(stage) &&
         GeometricMean(last.gridSpacing, m_Pair.fixed.lengths) < 1.9 * last.shrink * m_Pair.finestSpacing;
}

double
Planner::SavedBytes(const std::vector<Level> & levels) const
{
  double bytes = 0;
  for (const Level & level : levels)
  {
    double points = level.links;
    for (int axis = 0; axis < 3; ++axis)
    {
      const double length = m_Pair.fixed.lengths[axis];
      points *= length > 0 ? length / level.gridSpacing[axis] + 10 : 1;
    }
    bytes += 3 * sizeof(double) * points;
  }
  return bytes;
}
} // namespace clreg
