#pragma once

#include "clregBackend.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <vector>

namespace clreg
{
/** Every GPU, unless a device or the CPU was chosen. Each runs one job at a time. */
class DevicePool
{
public:
  explicit DevicePool(const Execution & execution);

  int
  Count() const
  {
    return m_Count;
  }

  /** While none is running a job. */
  std::vector<Execution>
  All() const
  {
    return { m_Free.begin(), m_Free.end() };
  }

  /** Waits for a free one. */
  void
  Run(const std::function<void(const Execution &)> & job);

private:
  std::mutex              m_Mutex;
  std::condition_variable m_Freed;
  std::deque<Execution>   m_Free;
  int                     m_Count = 1;
};
} // namespace clreg
