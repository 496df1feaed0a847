#include "Batch/Lane.h"
#include "Compute/Executor.h"
#include "Compute/System.h"
#include "Device.h"

#include <deque>
#include <thread>

namespace clreg
{
namespace
{
constexpr std::size_t MostLanes = 75;
constexpr int         MostWaves = 4; // At once, so that the device works on one while the host prepares another.
constexpr std::size_t MostBytesOfALane = std::size_t{ 1 } << 30U; // A larger job does not wait for launches.

/** How a batch is split. */
struct Waves
{
  std::size_t count;
  int         atOnce;
};

// Together they take at most a quarter of the memory, which the pool then keeps for the next.
Waves
WavesFor(const Device & device, std::size_t jobs, std::size_t bytesEach, int threads)
{
  const std::size_t room = bytesEach > MostBytesOfALane ? 0 : device.AllowedBytes() / 4 / bytesEach;
  const std::size_t most =
    std::clamp<std::size_t>(std::min(room, device.info.largestBufferBytes / bytesEach), 1, MostLanes);
  const std::size_t count = (jobs + most - 1) / most;
  return { count, static_cast<int>(std::clamp<std::size_t>(room / most, 1, std::min(MostWaves, threads))) };
}

// Calls `work` with each number on a thread of its own, and the first on this one. `cannot` hears of any that the
// system has no thread for.
void
OnThreads(std::size_t count, const std::function<void(std::size_t)> & work, const std::function<void()> & cannot)
{
  std::deque<std::thread> others;
  for (std::size_t n = 1; n < count; ++n)
  {
    try
    {
      others.emplace_back(
        [&work, n, isTesting = IsSelfTesting()]
        {
          const SelfTesting inherited(isTesting);
          work(n);
        });
    }
    catch (const std::system_error &)
    {
      cannot();
    }
  }
  work(0);
  std::for_each(others.begin(), others.end(), std::mem_fn(&std::thread::join));
}
} // namespace

void
Executor::RunInLanes(
  std::size_t first, std::size_t end, std::size_t bytesEach, const BatchJob & job, std::vector<char> & isDone) const
{
  const std::size_t       count = end - first;
  std::optional<Lockstep> lockstep;
  Buffer                  arena;
  try
  {
    arena = AllocateBytes(count * bytesEach - 1); // The pool rounds up.
    lockstep.emplace(*m_Device, count, m_Checkpoint);
  }
  catch (const MemoryError &)
  {
    return;
  }
  const auto run = [&](std::size_t n)
  {
    std::exception_ptr failure;
    try
    {
      Lane     lane(*lockstep, static_cast<cl_mem>(arena.get()), n, bytesEach);
      Executor own(m_Device, std::max(m_Threads / static_cast<int>(count), 1), m_Checkpoint);
      own.m_Lane = &lane;
      job(first + n, own);
      lane.Wait();
      isDone[first + n] = 1;
    }
    catch (const CrowdedLane &)
    {
      isDone[first + n] = 0;
    }
    catch (...)
    {
      failure = std::current_exception();
    }
    lockstep->Leave(failure);
  };
  OnThreads(count, run, [&] { lockstep->Leave({}); });
  if (const std::exception_ptr failure = lockstep->Failure())
  {
    std::rethrow_exception(failure);
  }
}

void
Executor::RunBatch(std::size_t count, std::size_t bytesEach, const BatchJob & job) const
{
  constexpr std::size_t megabyte = std::size_t{ 1 } << 20U;
  bytesEach = (bytesEach / megabyte + 1) * megabyte;
  const Waves waves = OnDevice() ? WavesFor(*m_Device, count, bytesEach, m_Threads) : Waves{ count, 1 };
  const bool  shares = waves.count < count && m_Device->selfTest->GivesSameBitsInBatches();
  // On the CPU, whole jobs share the threads with no waiting, if there are enough and memory holds one for each thread.
  const bool isOneEach =
    !OnDevice() && count >= static_cast<std::size_t>(m_Threads) && bytesEach * m_Threads <= PhysicalMemoryBytes() / 4;

  std::vector<char>        isDone(count);
  std::atomic<std::size_t> next = 0;
  std::mutex               mutex;
  std::exception_ptr       failure;
  const auto               work = [&](std::size_t)
  {
    try
    {
      for (std::size_t n = next++; n < waves.count; n = next++)
      {
        if (shares)
        {
          RunInLanes(count * n / waves.count, count * (n + 1) / waves.count, bytesEach, job, isDone);
          continue;
        }
        job(n, Executor(nullptr, 1, m_Checkpoint));
        isDone[n] = 1;
      }
    }
    catch (...)
    {
      const std::scoped_lock lock(mutex);
      failure = failure ? failure : std::current_exception();
      next = count;
    }
  };
  if (shares || isOneEach)
  {
    OnThreads(shares ? std::min<std::size_t>(waves.atOnce, waves.count) : m_Threads, work, [] {});
  }
  failure ? std::rethrow_exception(failure) : void();
  for (std::size_t n = 0; n < count; ++n)
  {
    isDone[n] == 0 ? job(n, *this) : void();
  }
}
} // namespace clreg
