#include "Compute/BackendChoice.h"
#include "Compute/Text.h"
#include "Engine.h"
#include "Plan/InputChecks.h"
#include "Resample/Warp.h"

namespace clreg
{
namespace
{
constexpr std::int64_t FewestSlices = 21; // Of a slab: seven cells of three voxels.

// The last warp uploads a larger moving image again, which leaves that room to the fit.
constexpr std::size_t MostHeldBytes = std::size_t{ 1 } << 29U;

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
  return seconds > 0 ? seconds : CoreSecondsFor(fixedVoxels, settings.transform);
}

// Its memory is the least that any metric takes, so that no job which would fit is refused. One that runs out later
// falls back then. docs/guarantees.md says where the figures come from.
Workload
WorkloadOf(const ImageView & fixed, const ImageView & moving, const RegistrationSettings & settings)
{
  const std::size_t fixedVoxels = fixed.region.Count();
  const std::size_t movingVoxels = moving.region.Count();
  Workload          workload;
  workload.coreSeconds = CoreSecondsFor(fixedVoxels, settings);
  workload.ignoresHistory = true;
  workload.details = SizeText(moving.region.size) + " to " + SizeText(fixed.region.size);
  const bool        deformsEachVoxel = settings.plan.stages.empty() && settings.transform == TransformKind::BSpline;
  const std::size_t slabVoxels =
    deformsEachVoxel ? fixedVoxels / fixed.region.size[2] * std::min(fixed.region.size[2], FewestSlices) : 0;
  workload.deviceBytes = 4 * (fixedVoxels + movingVoxels) + 44 * slabVoxels;
  workload.largestBufferBytes = std::max({ 4 * fixedVoxels, 4 * movingVoxels, 12 * slabVoxels });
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

// Taking the voxels through the links is most of a warp, and the search for folds has done that.
CompiledChain<float>
ForLastWarp(const FittedChain & chain, const ImageView & fixed, const ImageView & moving, const OutputView & warped)
{
  CompiledChain<float> compiled = Compile<float>(chain, warped.indexToWorld, moving.indexToWorld.Inverse());
  if (chain.places && !compiled.isAligned && warped.region.start == Index{} &&
      warped.region.size == fixed.region.size && warped.indexToWorld.rows == fixed.BufferToWorld().rows)
  {
    compiled.links.erase(compiled.links.begin(), compiled.links.begin() + static_cast<std::ptrdiff_t>(chain.links));
    compiled.starts = chain.places;
  }
  return compiled;
}

RegistrationResult
RegisterOn(const Executor &             executor,
           const RegistrationImage &    fixedInput,
           const RegistrationImage &    movingInput,
           const RegistrationSettings & settings,
           const OutputView &           warped)
{
  Monitor    monitor(executor, settings);
  const bool isHeld =
    !executor.OnDevice() || (movingInput.image.Bytes() <= MostHeldBytes &&
                             (movingInput.image.type != PixelType::Float64 || executor.Info().hasDoubles));
  const Buffer movingPixels = isHeld ? Fetch(executor, movingInput.image).pixels : Buffer();
  const Inputs inputs{ fixedInput, movingInput, movingPixels, settings.guidance.HasGuides() };
  const Chain  initial = settings.initial.value_or(Chain());

  RegistrationResult               result;
  RegistrationReport &             report = result.report;
  const std::optional<FittedChain> chain = RunPlan(inputs, inputs.Whole(executor, settings.dimension, monitor),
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
  source.resident = isHeld ? &held : source.resident;
  const CompiledChain<float> compiled = ForLastWarp(*chain, fixedInput.image, source, warped);
  ResampleOn(executor, source, result.transform, warped,
             { settings.interpolation, true, PixelValue::Nearest(report.outside, warped.type) }, {}, &compiled);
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
