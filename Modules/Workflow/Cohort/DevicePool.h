#pragma once

#include "clregBackend.h"

#include <condition_variable>
#include <mutex>
#include <vector>

namespace clreg
{
/** Every GPU, unless a device or the CPU was chosen. */
class DevicePool
{
public:
  explicit DevicePool(const Execution & execution);

  int
  Count() const
  {
    return static_cast<int>(m_Devices.size());
  }

  std::vector<Execution>
  All() const;

  /** Waits for a device with room for a registration of this size. Small ones share a GPU, which each alone would leave
   * idle while the host weighs its results. */
  void
  Run(std::size_t voxels, const std::function<void(const Execution &)> & job);

private:
  struct Member
  {
    Execution execution;
    int       seats = 1;
    int       taken = 0;
  };

  std::mutex              m_Mutex;
  std::condition_variable m_Freed;
  std::vector<Member>     m_Devices;
};
} // namespace clreg
