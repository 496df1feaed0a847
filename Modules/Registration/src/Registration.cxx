#include "Compute/BackendChoice.h"
#include "Compute/Text.h"
#include "Diagnostics/Warnings.h"
#include "Models/LinearStage.h"
#include "Models/SplineStage.h"
#include "Plan/InputChecks.h"
#include "Plan/MetricChoice.h"
#include "Resample/Warp.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
// docs/performance.md says where these come from.
double
CoreSecondsFor(std::size_t fixedVoxels, TransformKind transform)
{
  return static_cast<double>(fixedVoxels) * (transform == TransformKind::BSpline ? 1.5e-6 : 1.5e-7);
}

// The least that any metric takes, so that no job which would fit is rotated away. One that runs out later falls back
// then. docs/guarantees.md says where the figures come from.
void
SetLeastMemory(Workload &                   workload,
               const ImageView &            fixed,
               const ImageView &            moving,
               const RegistrationSettings & settings)
{
  const std::size_t fixedVoxels = fixed.region.Count();
  const std::size_t movingVoxels = moving.region.Count();
  const bool        deformsEachVoxel = settings.stages.empty() && settings.transform == TransformKind::BSpline;
  workload.deviceBytes = fixedVoxels * (deformsEachVoxel ? 60 : 4) + movingVoxels * 4;
  workload.largestBufferBytes = std::max(fixedVoxels * (deformsEachVoxel ? 12 : 4), movingVoxels * 4);
}

// Auto is planned as the metric that takes longest, until the linear stage shows which one suits.
std::vector<Stage>
StagesFor(const Schedule & schedule, const RegistrationSettings & settings)
{
  std::vector<Stage> stages;
  stages.reserve(settings.stages.size());
  for (const StagePlan & plan : settings.stages)
  {
    stages.push_back(schedule.PlannedStage(plan, settings));
  }
  if (stages.empty())
  {
    stages.push_back(schedule.DefaultLinearStage(settings));
    if (settings.transform == TransformKind::BSpline)
    {
      stages.push_back(schedule.DefaultSplineStage(settings, settings.metric == Metric::Auto ? Metric::LocalCorrelation
                                                                                             : settings.metric));
    }
  }
  return stages;
}

void
ExpectWork(Monitor & monitor, const std::vector<Stage> & stages, const Scan & fixed)
{
  for (const Stage & stage : stages)
  {
    for (const LinearRound & round : stage.linear)
    {
      monitor.Expect(round.iterations * CostOf(round));
    }
    for (const SplineRound & round : stage.splines)
    {
      monitor.Expect(round.links * round.iterations * CostOf(round, fixed));
    }
  }
  // For the search and the final warp.
  monitor.Expect(3.0 * static_cast<double>(CountOf(fixed.At(1).image.size)));
}

// Links come first, then the caller's initial steps, which are kept as they were given, in double, then one map.
Chain
Unpacked(const Executor & executor, const PackedChain & packed, const Chain & initial)
{
  Chain chain;
  for (std::size_t n = 0; n + initial.size() + 1 < packed.steps.size(); ++n)
  {
    chain.emplace_back(Unpack(executor, std::get<SplineLayout>(packed.steps[n]), packed.controlPoints));
  }
  chain.insert(chain.end(), initial.begin(), initial.end());
  chain.emplace_back(std::get<AffineMap>(packed.steps.back()));
  return chain;
}

// Returns whether the images overlap. `chain` ends in the product of the fitted maps.
bool
RunLinearStage(
  const Pair & pair, const Stage & stage, bool choosesStart, PackedChain & chain, RegistrationReport & report)
{
  const std::optional<Start> fitted = FitLinear(pair, stage, chain, choosesStart);
  if (fitted)
  {
    chain.steps.back() = fitted->map * std::get<AffineMap>(chain.steps.back());
    report.start = choosesStart ? fitted->name : report.start;
    report.metric = stage.linear.back().metric;
  }
  return fitted.has_value();
}

// Coarse levels cannot see a fine texture. Where nothing else guides them they drift, and if the texture repeats, the
// fine levels lock on to the wrong period. So a stage that loses similarity is tried again without them.
Information
RunSplineStage(const Pair &                 pair,
               const Stage &                stage,
               const RegistrationSettings & settings,
               PackedChain &                chain,
               RegistrationReport &         report)
{
  PackedChain  spare = chain;
  const double before = pair.SimilarityUnder(chain).mutual;
  FitSplines(pair, stage.splines, settings.dimension, chain);
  report.metric = stage.splines.back().metric;
  const Information after = pair.SimilarityUnder(chain);
  if (after.mutual >= LeastKeptSimilarity * before)
  {
    return after;
  }
  constexpr int fineLevels = 2;
  if (settings.stages.empty() && stage.splines.size() > fineLevels)
  {
    FitSplines(pair, { stage.splines.end() - fineLevels, stage.splines.end() }, settings.dimension, spare);
    if (const Information again = pair.SimilarityUnder(spare); again.mutual >= LeastKeptSimilarity * before)
    {
      chain = spare;
      return again;
    }
  }
  report.warnings.push_back("the deformation did harm: it lowered mutual information from " + Figure(before, 2) +
                            " to " + Figure(after.mutual, 2) + ", so an affine transform may be better");
  return after;
}

// Returns the similarity at the end, which has no samples if the images do not overlap.
Information
RunStages(const Pair &                 pair,
          std::vector<Stage>           stages,
          const RegistrationSettings & settings,
          PackedChain &                chain,
          RegistrationReport &         report)
{
  report.start = settings.initial ? "initial" : "headers";
  Information deformed{};
  for (std::size_t n = 0; n < stages.size(); ++n)
  {
    if (!stages[n].warning.empty())
    {
      report.warnings.push_back(stages[n].warning);
    }
    if (stages[n].linear.empty())
    {
      deformed = RunSplineStage(pair, stages[n], settings, chain, report);
    }
    else if (!RunLinearStage(pair, stages[n], n == 0 && !settings.initial, chain, report))
    {
      return {};
    }
    // A deformation can make any edges parallel, so they are compared before the first one.
    if (n == 0 || !stages[n].linear.empty())
    {
      const Relation relation = RelationUnder(pair, chain);
      report.overlap = relation.overlap;
      report.edgeAlignment = relation.alignment;
      report.edgeSharpness = relation.sharpness;
      report.contrastAgreement = relation.agreement;
      if (n + 1 < stages.size() && settings.stages.empty())
      {
        stages.back() = SplineStageFor(pair.schedule, settings, relation);
      }
    }
  }
  return stages.back().linear.empty() ? deformed : pair.SimilarityUnder(chain);
}

RegistrationResult
RegisterOn(const Executor &             executor,
           const RegistrationImage &    fixedInput,
           const RegistrationImage &    movingInput,
           const RegistrationSettings & settings,
           const OutputView &           warped)
{
  Monitor monitor(executor, settings);
  Scan    fixed(executor, fixedInput);

  const Buffer             movingPixels = Fetch(executor, movingInput.image).pixels;
  Scan                     moving(executor, movingInput, movingPixels);
  const Schedule           schedule(fixed, moving);
  const std::vector<Stage> stages = StagesFor(schedule, settings);
  fixed.BuildPyramid(executor, schedule.finestSpacing, schedule.coarsestShrink);
  moving.BuildPyramid(executor, schedule.finestSpacing, schedule.coarsestShrink);
  ExpectWork(monitor, stages, fixed);

  const Pair  pair{ executor, fixed, moving, schedule, monitor };
  const Chain initial = settings.initial.value_or(Chain());
  PackedChain chain = Pack<float>(executor, initial);
  chain.steps.emplace_back(AffineMap());
  RegistrationResult   result;
  RegistrationReport & report = result.report;
  report.similarityBefore = pair.SimilarityUnder(chain).mutual;
  monitor.EndStage("prepare");

  const Information after = RunStages(pair, stages, settings, chain, report);
  if (after.samples == 0)
  {
    throw InputError(fixedInput.name + " and " + movingInput.name + " do not overlap" +
                     (fixedInput.mask || movingInput.mask ? " inside their masks" : "") +
                     (settings.initial ? " under the initial transform" : ""));
  }
  report.similarityAfter = after.mutual;
  report.outside = settings.outside.value_or(moving.Background());
  result.transform = Unpacked(executor, chain, initial);
  if (chain.controlPoints)
  {
    report.volumeChange = VolumeChangeUnder(pair, chain, LinearPartOf(result.transform));
  }
  AddWarnings(report, std::get<AffineMap>(chain.steps.back()), settings.dimension);

  const Resident held = executor.Keep(movingPixels);
  ImageView      source = movingInput.image;
  source.resident = &held;
  ResampleOn(executor, source, result.transform, warped,
             { settings.interpolation, true, PixelValue::Nearest(report.outside, warped.type) }, {}, &chain);
  monitor.EndStage("warp");
  report.stages = monitor.Stages();
  report.history = monitor.History();
  return result;
}
} // namespace

bool
RegistrationWantsDevice(std::size_t fixedVoxels, TransformKind transform)
{
  return IsWorthOpeningDevice(CoreSecondsFor(fixedVoxels, transform));
}

RegistrationResult
Register(const Execution &            execution,
         const RegistrationImage &    fixed,
         const RegistrationImage &    moving,
         const RegistrationSettings & settings,
         const OutputView &           warped)
{
  CheckInputs(fixed, moving, settings);
  Workload workload;
  workload.coreSeconds = settings.stages.empty() ? CoreSecondsFor(fixed.image.region.Count(), settings.transform) : 0;
  for (const StagePlan & plan : settings.stages)
  {
    workload.coreSeconds += CoreSecondsFor(fixed.image.region.Count(), plan.transform);
  }
  workload.needsDoubles = WarpNeedsDoubles(moving.image, warped, { settings.interpolation, true, {} });
  workload.ignoresHistory = true;
  SetLeastMemory(workload, fixed.image, moving.image, settings);
  workload.details = SizeText(moving.image.region.size) + " to " + SizeText(fixed.image.region.size);

  RegistrationResult  result;
  const BackendReport backend =
    RunOnBackend(execution, workload,
                 [&](const Executor & executor) { result = RegisterOn(executor, fixed, moving, settings, warped); });
  result.report.backend = backend;
  return result;
}
} // namespace clreg
