#include "Compute/BackendChoice.h"

#include "Device.h"
#include "DeviceList.h"

#include <algorithm>
#include <atomic>
#include <cmath>

namespace clreg
{
namespace
{
// docs/explanation/performance.md says where these come from.
constexpr double OpeningSeconds = 0.4;
constexpr double RoundTripSeconds = 1e-4;
constexpr double BusBytesPerSecond = 1.5e10;
constexpr double CoresPerComputeUnit = 8;
constexpr int    TypicalComputeUnits = 40;
constexpr int    MostUsefulThreads = 16; // Beyond this, memory is taken to be the limit.

double
SecondsSavedByDevice(const Workload & workload, int threads, int computeUnits)
{
  const double onDevice = RoundTripSeconds + workload.transferBytes / BusBytesPerSecond +
                          workload.coreSeconds / (CoresPerComputeUnit * computeUnits);
  return workload.coreSeconds / std::min(threads, MostUsefulThreads) - onDevice;
}

bool
DevicePays(const Execution & execution, const Workload & workload)
{
  if (workload.ignoresHistory)
  {
    return IsWorthOpeningDevice(workload.coreSeconds);
  }
  if (const std::optional<DeviceInfo> info = OpenDeviceInfo(execution))
  {
    return SecondsSavedByDevice(workload, execution.threads, info->computeUnits) > 0;
  }
  // Opening once the time forgone reaches its cost is never worse than twice the best choice in hindsight.
  static std::atomic<std::int64_t> forgoneMicroseconds;
  const std::int64_t saved = std::llround(1e6 * SecondsSavedByDevice(workload, execution.threads, TypicalComputeUnits));
  return saved > 0 && static_cast<double>(forgoneMicroseconds += saved) >= 1e6 * OpeningSeconds;
}

BackendReport
RunOnDevice(const std::shared_ptr<Device> &               device,
            const Execution &                             execution,
            const Workload &                              workload,
            const std::function<void(const Executor &)> & job)
{
  const Executor executor(device.get(), execution.threads, execution.checkpoint);
  if (workload.needsDoubles && !device->info.hasDoubles)
  {
    throw DeviceError(device->info.name + " has no double precision, which this job needs");
  }
  device->CheckRoomFor(workload.deviceBytes, workload.largestBufferBytes);
  try
  {
    job(executor);
  }
  catch (const DriverError &)
  {
    device->isRetired = true;
    throw;
  }
  if (!IsSelfTesting())
  {
    device->launcher.LogKernelTimes();
  }
  return { Backend::OpenCL, device->info.name, {} };
}

BackendReport
Run(const Execution & execution, const Workload & workload, const std::function<void(const Executor &)> & job)
{
  if (execution.backend == Backend::OpenCL)
  {
    return RunOnDevice(OpenDevice(execution), execution, workload, job);
  }
  std::string reason;
  if (execution.backend == Backend::Auto)
  {
    std::shared_ptr<Device> device;
    try
    {
      if (DevicePays(execution, workload))
      {
        device = OpenDevice(execution);
        return RunOnDevice(device, execution, workload, job);
      }
      reason = "the job is too small to gain from a GPU";
    }
    catch (const DeviceError & error)
    {
      if ((dynamic_cast<const SelfTestError *>(&error) != nullptr && NamesDevice(execution)) ||
          (device && !workload.fallsBack))
      {
        throw;
      }
      reason = error.what();
    }
  }
  job(Executor(nullptr, execution.threads, execution.checkpoint));
  return { Backend::CPU, {}, reason };
}
} // namespace

bool
IsWorthOpeningDevice(double coreSeconds)
{
  return coreSeconds >= OpeningSeconds;
}

BackendReport
RunOnBackend(const Execution & execution, const Workload & workload, const std::function<void(const Executor &)> & job)
{
  BackendReport report = Run(execution, workload, job);
  if (!IsSelfTesting())
  {
    LogOperation(execution.caller, report, workload.details);
  }
  return report;
}
} // namespace clreg
