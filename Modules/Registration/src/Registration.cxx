#include "Compute/BackendChoice.h"
#include "Compute/Text.h"
#include "Engine.h"
#include "Plan/InputChecks.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
constexpr std::int64_t FewestSlices = 21; // Of a slab: seven cells of three voxels.

// docs/explanation/performance.md says where these come from.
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
// falls back then. docs/explanation/guarantees.md says where the figures come from.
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
  workload.deviceBytes = 4 * (fixedVoxels + movingVoxels) + 38 * slabVoxels;
  workload.largestBufferBytes = std::max({ 4 * fixedVoxels, 4 * movingVoxels, 12 * slabVoxels });
  return workload;
}

// The most that it takes, with the search, and the reverse fit on every level.
std::size_t
BytesToExpect(const RegistrationTask & task)
{
  const std::size_t voxels = std::max(task.fixed.image.region.Count(), task.moving.image.region.Count());
  return (std::size_t{ 16 } << 20U) + 140 * std::min<std::size_t>(voxels, 1U << 20U) + 64 * voxels;
}

// Under Auto, whether it goes to a device.
bool
WantsDevice(const RegistrationTask & task)
{
  return IsWorthOpeningDevice(CoreSecondsFor(task.fixed.image.region.Count(), task.settings));
}

RegistrationOutcome
OutcomeOf(const std::function<RegistrationResult()> & registration)
try
{
  return { registration() };
}
catch (const InputError &)
{
  return { {}, std::current_exception() };
}

// The first of `numbers` is the largest. Returns false if a device failed, since they must then fall back one by one.
bool
RegisterTogether(const Execution &                     execution,
                 const std::vector<RegistrationTask> & tasks,
                 const std::vector<std::size_t> &      numbers,
                 std::vector<RegistrationOutcome> &    outcomes)
try
{
  const RegistrationTask & largest = tasks[numbers.front()];
  Workload                 workload = WorkloadOf(largest.fixed.image, largest.moving.image, largest.settings);
  workload.details = std::to_string(numbers.size()) + " pairs, the largest " + workload.details;
  workload.fallsBack = false;
  const auto registerOne = [&](std::size_t n, const Executor & executor)
  { outcomes[numbers[n]] = OutcomeOf([&] { return RegisterOn(executor, tasks[numbers[n]]); }); };
  const BackendReport backend = RunOnBackend(
    execution, workload,
    [&](const Executor & executor) { executor.RunBatch(numbers.size(), BytesToExpect(largest), registerOne); });
  for (const std::size_t n : numbers)
  {
    outcomes[n].result.report.backend = backend;
  }
  return true;
}
catch (const DeviceError &)
{
  return false;
}

RegistrationOutcome
RegisterAlone(const Execution & execution, const RegistrationTask & task)
try
{
  return OutcomeOf([&] { return Register(execution, task.fixed, task.moving, task.settings, task.warped); });
}
catch (const DeviceError &)
{
  return { {}, std::current_exception() };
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
  const BackendReport backend = RunOnBackend(execution, workload,
                                             [&](const Executor & executor) {
                                               result = RegisterOn(executor, { fixed, moving, settings, warped });
                                             });
  result.report.backend = backend;
  return result;
}

std::vector<RegistrationOutcome>
RegisterBatch(const Execution & execution, const std::vector<RegistrationTask> & tasks)
{
  std::vector<RegistrationOutcome> outcomes(tasks.size());
  // By whether they want a device, and by the power of two of their memory, since the largest sets the room of each.
  std::map<std::pair<bool, int>, std::vector<std::size_t>> groups;
  for (std::size_t n = 0; n < tasks.size(); ++n)
  {
    const RegistrationTask & task = tasks[n];
    outcomes[n] = OutcomeOf([&] { return CheckInputs(task.fixed, task.moving, task.settings), RegistrationResult(); });
    if (!outcomes[n].error)
    {
      groups[{ execution.backend == Backend::Auto && WantsDevice(task), std::ilogb(BytesToExpect(task)) }].push_back(n);
    }
  }
  for (auto & [kind, numbers] : groups)
  {
    std::stable_sort(numbers.begin(), numbers.end(),
                     [&](std::size_t a, std::size_t b) { return BytesToExpect(tasks[a]) > BytesToExpect(tasks[b]); });
    if (numbers.size() == 1 || !RegisterTogether(execution, tasks, numbers, outcomes))
    {
      for (const std::size_t n : numbers)
      {
        outcomes[n] = RegisterAlone(execution, tasks[n]);
      }
    }
  }
  return outcomes;
}
} // namespace clreg
