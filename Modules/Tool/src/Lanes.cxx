#include "Lanes.h"

#include "Compute/Text.h"
#include "clregDevices.h"

namespace clreg
{
Lanes::Lanes(const Execution & execution)
{
  const bool isChosen =
    execution.backend == Backend::CPU || !execution.device.empty() || !Environment("CLREG_DEVICE").empty();
  const std::vector<DeviceInfo> devices = isChosen ? std::vector<DeviceInfo>() : ListDevices();
  for (const DeviceInfo & device : devices)
  {
    if (device.type == devices.front().type && (device.type != "cpu" || execution.backend == Backend::OpenCL))
    {
      m_Free.emplace_back(execution).device = std::to_string(device.index);
    }
  }
  if (m_Free.empty())
  {
    m_Free.push_back(execution);
  }
  m_Count = static_cast<int>(m_Free.size());
  for (Execution & lane : m_Free)
  {
    lane.threads = std::max(execution.threads / m_Count, 1);
  }
}

RegistrationResult
Lanes::Run(const Fit & fit)
{
  std::unique_lock lock(m_Mutex);
  m_Freed.wait(lock, [this] { return !m_Free.empty(); });
  Execution lane = m_Free.front();
  m_Free.pop_front();
  lock.unlock();
  const auto giveBack = [this](const Execution * taken)
  {
    const std::scoped_lock again(m_Mutex);
    m_Free.push_back(*taken);
    m_Freed.notify_one();
  };
  const std::unique_ptr<Execution, decltype(giveBack)> lease(&lane, giveBack);
  return fit(lane, {});
}
} // namespace clreg
