#pragma once

#include "Compute/Parallel.h"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>

namespace clreg
{
/** Threads that help one caller at a time with its loops. The caller never waits for a helper to arrive, only for
 * ranges that one has taken, so a helper that the system does not run costs nothing. Never destroyed. */
class Team
{
public:
  void
  Run(int threads, std::ptrdiff_t count, std::ptrdiff_t ranges, const RangeBody & body);

  /** Whether this thread is in some team's loop. */
  static bool
  IsAtWork();

private:
  void
  Grow(int helpers);
  void
  Help(int helper);
  void
  TakeRanges();

  template <typename TCondition>
  void
  WaitUntil(std::condition_variable & signal, const TCondition & holds);
  void
  Wake(std::condition_variable & signal);

  // These may be read only by one who has taken a range.
  const RangeBody * m_Body = nullptr;
  std::ptrdiff_t    m_Count = 0;
  std::ptrdiff_t    m_Ranges = 0;

  int                         m_Helpers = 0;
  std::atomic<int>            m_Wanted = 0;
  std::atomic<std::ptrdiff_t> m_Untaken = 0;
  std::atomic<std::ptrdiff_t> m_Unfinished = 0;
  std::atomic<int>            m_Sleepers = 0;
  std::mutex                  m_Mutex;
  std::condition_variable     m_Started;
  std::condition_variable     m_Finished;
  std::exception_ptr          m_Failure;
};
} // namespace clreg
