#include "Cohort/DevicePool.h"

#include "Compute/Text.h"
#include "clregDevices.h"

#include <memory>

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

void
DevicePool::Run(const std::function<void(const Execution &)> & job)
{
  std::unique_lock lock(m_Mutex);
  m_Freed.wait(lock, [this] { return !m_Free.empty(); });
  Execution device = m_Free.front();
  m_Free.pop_front();
  lock.unlock();
  const auto giveBack = [this](const Execution * taken)
  {
    const std::scoped_lock again(m_Mutex);
    m_Free.push_back(*taken);
    m_Freed.notify_one();
  };
  const std::unique_ptr<Execution, decltype(giveBack)> lease(&device, giveBack);
  job(device);
}
} // namespace clreg
