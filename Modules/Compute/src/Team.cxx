#include "Team.h"

#include <system_error>
#include <thread>
#include <utility>

namespace clreg
{
namespace
{
// Longer than the gaps between the loops of an iteration, which are shorter than waking a thread takes.
constexpr std::chrono::microseconds LongestSpin{ 200 };

thread_local bool IsInLoop = false;
} // namespace

bool
Team::IsAtWork()
{
  return IsInLoop;
}

// Yielding gives a busy machine's cores to those with work.
template <typename TCondition>
void
Team::WaitUntil(std::condition_variable & signal, const TCondition & holds)
{
  const auto end = std::chrono::steady_clock::now() + LongestSpin;
  while (!holds())
  {
    if (std::chrono::steady_clock::now() > end)
    {
      std::unique_lock lock(m_Mutex);
      ++m_Sleepers;
      signal.wait(lock, holds);
      --m_Sleepers;
      return;
    }
    std::this_thread::yield();
  }
}

void
Team::Wake(std::condition_variable & signal)
{
  if (m_Sleepers > 0)
  {
    const std::scoped_lock lock(m_Mutex);
    signal.notify_all();
  }
}

void
Team::TakeRanges()
{
  IsInLoop = true;
  for (std::ptrdiff_t left = m_Untaken; left > 0;)
  {
    if (!m_Untaken.compare_exchange_weak(left, left - 1))
    {
      continue;
    }
    const std::ptrdiff_t range = m_Ranges - left;
    try
    {
      (*m_Body)(m_Count * range / m_Ranges, m_Count * (range + 1) / m_Ranges);
    }
    catch (...)
    {
      const std::scoped_lock lock(m_Mutex);
      m_Failure = std::current_exception();
    }
    if (--m_Unfinished == 0)
    {
      Wake(m_Finished);
      break;
    }
    left = m_Untaken;
  }
  IsInLoop = false;
}

void
Team::Help(int helper)
{
  while (true)
  {
    WaitUntil(m_Started, [&] { return m_Untaken > 0 && helper < m_Wanted; });
    TakeRanges();
  }
}

void
Team::Grow(int helpers)
{
  try
  {
    for (; m_Helpers < helpers; ++m_Helpers)
    {
      std::thread(&Team::Help, this, m_Helpers).detach();
    }
  }
  catch (const std::system_error &)
  {
    return; // The system allows no more, and fewer give the same result.
  }
}

void
Team::Run(int threads, std::ptrdiff_t count, std::ptrdiff_t ranges, const RangeBody & body)
{
  m_Body = &body;
  m_Count = count;
  m_Ranges = ranges;
  m_Wanted = threads - 1;
  Grow(threads - 1);
  m_Unfinished = ranges;
  m_Untaken = ranges;
  Wake(m_Started);
  TakeRanges();
  WaitUntil(m_Finished, [this] { return m_Unfinished == 0; });
  if (m_Failure)
  {
    std::rethrow_exception(std::exchange(m_Failure, nullptr));
  }
}
} // namespace clreg
