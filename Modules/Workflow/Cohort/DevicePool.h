#pragma once

#include "clregRegistration.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <vector>

namespace clreg
{
/** Every GPU, unless a device or the CPU was chosen. Each runs one batch at a time. */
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

  /** Waits for a free one, which takes every pair that is then waiting as one batch. */
  RegistrationResult
  Register(const RegistrationTask & task);

private:
  struct Request
  {
    const RegistrationTask & task;
    bool                     isTaken = false;
    bool                     isDone = false;
    RegistrationOutcome      outcome{};
  };

  void
  RunWaiting(std::unique_lock<std::mutex> & lock);

  std::mutex              m_Mutex;
  std::condition_variable m_Freed;
  std::deque<Execution>   m_Free;
  std::vector<Request *>  m_Waiting;
  int                     m_Count = 1;
};
} // namespace clreg
