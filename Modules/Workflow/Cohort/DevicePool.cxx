#include "Cohort/DevicePool.h"

#include "Compute/Text.h"
#include "clregDevices.h"

#include <algorithm>
#include <memory>

namespace clreg
{
namespace
{
// A pair that shares a GPU takes under 1 GB, so none is pushed to the CPU by its neighbours.
constexpr std::size_t MostSharingVoxels = std::size_t{ 1 } << 23U;
constexpr std::size_t BytesPerSeat = std::size_t{ 2 } << 30U;
constexpr std::size_t MostSeats = 3;

int
SeatsOn(const DeviceInfo & device)
{
  return device.type == "cpu" || !Environment("CLREG_DEVICE_MEMORY_MB").empty()
           ? 1
           : static_cast<int>(std::clamp<std::size_t>(device.memoryBytes / BytesPerSeat, 1, MostSeats));
}
} // namespace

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
      Execution & own = m_Devices.emplace_back(Member{ execution, SeatsOn(device) }).execution;
      own.device = std::to_string(device.index);
      own.isDeviceNamed = false;
    }
  }
  if (m_Devices.empty())
  {
    m_Devices.push_back({ execution });
  }
  for (Member & device : m_Devices)
  {
    device.execution.threads = std::max(execution.threads / Count(), 1);
  }
}

std::vector<Execution>
DevicePool::All() const
{
  std::vector<Execution> all(m_Devices.size());
  std::transform(m_Devices.begin(), m_Devices.end(), all.begin(), std::mem_fn(&Member::execution));
  return all;
}

void
DevicePool::Run(std::size_t voxels, const std::function<void(const Execution &)> & job)
{
  const auto needed = [voxels](const Member & device) { return voxels > MostSharingVoxels ? device.seats : 1; };
  const auto isFull = [&](const Member & device) { return device.taken + needed(device) > device.seats; };
  const auto isEmptier = [&](const Member & a, const Member & b)
  { return std::pair(isFull(a), a.taken) < std::pair(isFull(b), b.taken); };
  std::unique_lock lock(m_Mutex);
  m_Freed.wait(lock, [&] { return !std::all_of(m_Devices.begin(), m_Devices.end(), isFull); });
  Member & device = *std::min_element(m_Devices.begin(), m_Devices.end(), isEmptier);
  device.taken += needed(device);
  lock.unlock();
  const auto giveBack = [&](Member * lent)
  {
    const std::scoped_lock again(m_Mutex);
    lent->taken -= needed(*lent);
    m_Freed.notify_all();
  };
  const std::unique_ptr<Member, decltype(giveBack)> lease(&device, giveBack);
  job(device.execution);
}
} // namespace clreg
