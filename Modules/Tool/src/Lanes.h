#ifndef clregLanes_h
#define clregLanes_h

#include "RegisterPair.h"

#include <condition_variable>
#include <deque>
#include <mutex>

namespace clreg
{
/** One for each GPU, unless a device or the CPU was chosen. Each runs one registration at a time. */
class Lanes
{
public:
  explicit Lanes(const Execution & execution);

  int
  Count() const
  {
    return m_Count;
  }

  /** Waits for a free lane. */
  RegistrationResult
  Run(const Fit & fit);

private:
  std::mutex              m_Mutex;
  std::condition_variable m_Freed;
  std::deque<Execution>   m_Free;
  int                     m_Count = 1;
};
} // namespace clreg

#endif
