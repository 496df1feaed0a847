#include "Cohort/DevicePool.h"

#include "Compute/Text.h"
#include "clregDevices.h"

#include <utility>

namespace clreg
{
DevicePool::DevicePool(const Execution & execution)
{
  const bool isChosen =
    execution.backend == Backend::CPU || !execution.device.empty() || !Environment("CLREG_DEVICE").empty();
  const std::vector<DeviceInfo> devices = isChosen ? std::vector<DeviceInfo>() : ListDevices();
  for (const DeviceInfo & device : devices)
  {
    if (device.failure.empty() && device.type == devices.front().type &&
        (device.type != "cpu" || execution.backend == Backend::OpenCL))
    {
      m_Free.emplace_back(execution).device = std::to_string(device.index);
      m_Free.back().isDeviceNamed = false;
    }
  }
  if (m_Free.empty())
  {
    m_Free.push_back(execution);
  }
  m_Count = static_cast<int>(m_Free.size());
  for (Execution & device : m_Free)
  {
    device.threads = std::max(execution.threads / m_Count, 1);
  }
}

RegistrationResult
DevicePool::Register(const RegistrationTask & task)
{
  Request          own{ task };
  std::unique_lock lock(m_Mutex);
  m_Waiting.push_back(&own);
  m_Freed.wait(lock, [&] { return own.isTaken ? own.isDone : !m_Free.empty(); });
  if (!own.isTaken)
  {
    RunWaiting(lock);
  }
  own.outcome.error ? std::rethrow_exception(own.outcome.error) : void();
  return std::move(own.outcome.result);
}

void
DevicePool::RunWaiting(std::unique_lock<std::mutex> & lock)
{
  const std::vector<Request *>  batch = std::exchange(m_Waiting, {});
  std::vector<RegistrationTask> tasks;
  for (Request * request : batch)
  {
    request->isTaken = true;
    tasks.push_back(request->task);
  }
  Execution device = m_Free.front();
  device.caller = "CLImageRegistrationFilter";
  m_Free.pop_front();
  lock.unlock();
  std::vector<RegistrationOutcome> outcomes;
  try
  {
    outcomes = RegisterBatch(device, tasks);
  }
  catch (...)
  {
    outcomes.assign(batch.size(), { {}, std::current_exception() });
  }
  lock.lock();
  for (std::size_t n = 0; n < batch.size(); ++n)
  {
    batch[n]->outcome = std::move(outcomes[n]);
    batch[n]->isDone = true;
  }
  m_Free.push_back(device);
  m_Freed.notify_all();
}
} // namespace clreg
