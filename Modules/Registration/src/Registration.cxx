#include "BackendChoice.h"
#include "LinearStage.h"
#include "SplineStage.h"
#include "Text.h"
#include "Warp.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
void
CheckView(const ImageView & view, const std::string & name)
{
  double voxels = 1;
  for (const std::int64_t size : view.region.size)
  {
    voxels *= static_cast<double>(size > 1 ? size + 2 : size);
  }
  if (voxels == 0)
  {
    throw InputError(name + " has no voxels");
  }
  if (voxels > MostRegisteredVoxels)
  {
    throw InputError(name + " is " + SizeText(view.region.size) + ", beyond the limit of a thousand million voxels");
  }
  if (!view.indexToWorld.IsInvertible())
  {
    throw InputError(name + " has a zero or non-finite spacing, origin or direction");
  }
}

void
Check(const RegistrationImage & input)
{
  CheckView(input.image, input.name);
  if (input.mask)
  {
    CheckView(*input.mask, input.maskName);
  }
}

// docs/performance.md says where these come from.
double
CoreSecondsFor(std::size_t fixedVoxels, TransformKind transform)
{
  return static_cast<double>(fixedVoxels) * (transform == TransformKind::BSpline ? 1.5e-6 : 1.5e-7);
}

void
ExpectWork(Monitor & monitor, const Schedule & schedule, const Scan & fixed)
{
  for (const LinearRound & round : schedule.linear)
  {
    monitor.Expect(round.iterations * CostOf(round));
  }
  for (const SplineRound & round : schedule.splines)
  {
    monitor.Expect(round.links * round.iterations * CostOf(round, fixed));
  }
  // For the final warp.
  monitor.Expect(3.0 * static_cast<double>(CountOf(fixed.At(1).image.size)));
}

// The caller's initial steps are kept as they were given, in double.
Chain
Unpacked(const Executor & executor, const PackedChain & packed, const Chain & initial)
{
  Chain chain;
  for (std::size_t n = 0; n + initial.size() + 1 < packed.steps.size(); ++n)
  {
    chain.emplace_back(Unpack(executor, std::get<SplineLayout>(packed.steps[n]), packed.knots));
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
  Monitor monitor(executor, settings);
  Scan    fixed(executor, fixedInput);

  const Buffer   movingPixels = Fetch(executor, movingInput.image).pixels;
  Scan           moving(executor, movingInput, movingPixels);
  const Schedule schedule = ScheduleFor(fixed, moving, settings.transform);
  fixed.BuildPyramid(executor, schedule.finestSpacing, schedule.coarsestShrink);
  moving.BuildPyramid(executor, schedule.finestSpacing, schedule.coarsestShrink);
  ExpectWork(monitor, schedule, fixed);

  const Pair         pair{ executor, fixed, moving, schedule, monitor };
  const SplineStage  splines(pair, settings.dimension);
  const Chain        initial = settings.initial.value_or(Chain());
  PackedChain        chain = Pack<float>(executor, initial, splines.KnotCount());
  RegistrationResult result;
  result.report.similarityBefore = pair.SimilarityUnder(chain);
  const std::vector<Start> starts =
    settings.initial ? std::vector<Start>{ { "initial", {} } }
                     : StartsFor(executor, fixed.At(schedule.coarsestShrink), moving.At(schedule.coarsestShrink));
  monitor.EndStage("prepare");

  const std::optional<Start> linear = FitLinear(pair, chain, starts);
  if (!linear)
  {
    throw InputError(fixedInput.name + " and " + movingInput.name + " do not overlap" +
                     (fixedInput.mask || movingInput.mask ? " inside their masks" : "") +
                     (settings.initial ? " under the initial transform" : ""));
  }
  chain.steps.emplace_back(linear->map);
  splines.Fit(chain, static_cast<int>(KnotCountOf(initial)));

  result.report.start = linear->name;
  result.report.similarityAfter = pair.SimilarityUnder(chain);
  result.report.outside = settings.outside.value_or(moving.Background());
  result.transform = Unpacked(executor, chain, initial);
  const Resident held = executor.Keep(movingPixels);
  ImageView      source = movingInput.image;
  source.resident = &held;
  ResampleOn(executor, source, result.transform, warped,
             { settings.interpolation, true, PixelValue::Nearest(result.report.outside, warped.type) }, {}, &chain);
  monitor.EndStage("warp");
  result.report.stages = monitor.Stages();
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
  Check(fixed);
  Check(moving);
  Workload workload;
  workload.coreSeconds = CoreSecondsFor(fixed.image.region.Count(), settings.transform);
  workload.needsDoubles = WarpNeedsDoubles(moving.image, warped, { settings.interpolation, true, {} });
  workload.ignoresHistory = true;
  workload.details = SizeText(moving.image.region.size) + " to " + SizeText(fixed.image.region.size);

  RegistrationResult  result;
  const BackendReport backend =
    RunOnBackend(execution, workload,
                 [&](const Executor & executor) { result = RegisterOn(executor, fixed, moving, settings, warped); });
  result.report.backend = backend;
  return result;
}
} // namespace clreg
