#include "Compute/BackendChoice.h"
#include "Compute/Text.h"
#include "Engine.h"
#include "Plan/InputChecks.h"
#include "Resample/Warp.h"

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

// A plan that ran must take the same backend again. The default's stages, which continue each other, count as one.
double
CoreSecondsFor(std::size_t fixedVoxels, const RegistrationSettings & settings)
{
  const std::vector<Stage> & stages = settings.plan.stages;
  const bool                 isOne = std::any_of(stages.begin(), stages.end(), std::mem_fn(&Stage::continues));
  double                     seconds = 0;
  for (const Stage & stage : stages)
  {
    seconds = isOne ? std::max(seconds, CoreSecondsFor(fixedVoxels, stage.model))
                    : seconds + CoreSecondsFor(fixedVoxels, stage.model);
  }
  for (const StagePlan & stage : settings.stages)
  {
    seconds += stages.empty() ? CoreSecondsFor(fixedVoxels, stage.transform) : 0;
  }
  return seconds > 0 ? seconds : CoreSecondsFor(fixedVoxels, settings.transform);
}

// Its memory is the least that any metric takes, so that no job which would fit is refused. One that runs out later
// falls back then. docs/guarantees.md says where the figures come from.
Workload
WorkloadOf(const ImageView & fixed, const ImageView & moving, const RegistrationSettings & settings)
{
  const std::size_t fixedVoxels = fixed.region.Count();
  const std::size_t movingVoxels = moving.region.Count();
  const bool        deformsEachVoxel =
    settings.plan.stages.empty() && settings.stages.empty() && settings.transform == TransformKind::BSpline;
  Workload workload;
  workload.coreSeconds = CoreSecondsFor(fixedVoxels, settings);
  workload.ignoresHistory = true;
  workload.details = SizeText(moving.region.size) + " to " + SizeText(fixed.region.size);
  workload.deviceBytes = fixedVoxels * (deformsEachVoxel ? 60 : 4) + movingVoxels * 4;
  workload.largestBufferBytes = std::max(fixedVoxels * (deformsEachVoxel ? 12 : 4), movingVoxels * 4);
  return workload;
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

RegistrationResult
RegisterOn(const Executor &             executor,
           const RegistrationImage &    fixedInput,
           const RegistrationImage &    movingInput,
           const RegistrationSettings & settings,
           const OutputView &           warped)
{
  Monitor      monitor(executor, settings);
  const Buffer movingPixels = Fetch(executor, movingInput.image).pixels;
  const Inputs inputs{ fixedInput, movingInput, movingPixels, settings.guidance.HasGuides() };
  const Chain  initial = settings.initial.value_or(Chain());

  RegistrationResult               result;
  RegistrationReport &             report = result.report;
  const std::optional<PackedChain> chain = RunPlan(inputs, inputs.Whole(executor, settings.dimension, monitor),
                                                   settings, Pack<float>(executor, initial), report);
  if (!chain)
  {
    throw InputError(fixedInput.name + " and " + movingInput.name + " do not overlap" +
                     (fixedInput.mask || movingInput.mask ? " inside their masks" : "") +
                     (settings.initial ? " under the initial transform" : ""));
  }
  result.transform = Unpacked(executor, *chain, initial);

  const Resident held = executor.Keep(movingPixels);
  ImageView      source = movingInput.image;
  source.resident = &held;
  ResampleOn(executor, source, result.transform, warped,
             { settings.interpolation, true, PixelValue::Nearest(report.outside, warped.type) }, {}, &*chain);
  monitor.EndPhase("warp");
  report.stages = monitor.times;
  report.history = monitor.history;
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
  const Workload      workload = WorkloadOf(fixed.image, moving.image, settings);
  RegistrationResult  result;
  const BackendReport backend =
    RunOnBackend(execution, workload,
                 [&](const Executor & executor) { result = RegisterOn(executor, fixed, moving, settings, warped); });
  result.report.backend = backend;
  return result;
}
} // namespace clreg
