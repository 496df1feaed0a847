#include "Batch/Lockstep.h"

#include "Compute/HostMemory.h"
#include "Device.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace clreg
{
Lockstep::Lockstep(Device & device, std::size_t lanes, Checkpoint checkpoint)
  : device(device)
  , lanes(lanes)
  , m_Checkpoint(std::move(checkpoint))
  , m_Table{ device.pool.Take(4 * MostSharedTransfer, device.shared_from_this()), 4 * MostSharedTransfer }
  , m_Outbox(device.pool.Take(lanes * MostSharedTransfer, device.shared_from_this()))
  , m_Running(lanes)
{
}

void
Lockstep::Meet(const Recording & recording, const Wish & wish)
{
  std::unique_lock lock(m_Mutex);
  m_Recordings.push_back(&recording);
  m_Wishes.push_back(wish);
  const std::shared_future<void> round = m_RoundIsOver;
  EndRoundIfFull();
  lock.unlock();
  round.get();
}

void
Lockstep::Leave(const std::exception_ptr & failure)
{
  const std::scoped_lock lock(m_Mutex);
  m_Failure = m_Failure ? m_Failure : failure;
  --m_Running;
  EndRoundIfFull();
}

std::exception_ptr
Lockstep::Failure()
{
  const std::scoped_lock lock(m_Mutex);
  return m_Failure;
}

// A failure lasts, since no lane may go on from calls that never ran.
void
Lockstep::EndRoundIfFull()
{
  if (m_Wishes.empty() || m_Wishes.size() < m_Running)
  {
    return;
  }
  try
  {
    m_Failure ? void() : ServeRound();
  }
  catch (...)
  {
    m_Failure = std::current_exception();
  }
  m_Recordings.clear();
  m_Wishes.clear();
  std::promise<void> round = std::exchange(m_Round, {});
  m_RoundIsOver = m_Round.get_future();
  m_Failure ? round.set_exception(m_Failure) : round.set_value();
}

void
Lockstep::ServeRound()
{
  // The order in which the lanes arrived must not decide which calls share a launch.
  std::sort(m_Recordings.begin(), m_Recordings.end(),
            [](const Recording * a, const Recording * b) { return a->lane < b->lane; });
  Submit(device, m_Recordings, m_Table, m_Checkpoint);
  std::vector<Wish> downloads;
  std::copy_if(m_Wishes.begin(), m_Wishes.end(), std::back_inserter(downloads),
               [](const Wish & wish) { return wish.bytes > 0; });
  downloads.empty() ? device.queue.Flush() : Download(downloads);
  std::any_of(m_Wishes.begin(), m_Wishes.end(), std::mem_fn(&Wish::finishes)) ? device.queue.Finish() : void();
}

// One launch gathers them, and one transfer brings them.
void
Lockstep::Download(std::vector<Wish> wishes)
{
  Launcher::BuiltKernel &        kernel = device.launcher.Find(MoveKernel(), true);
  auto * const                   outbox = static_cast<cl_mem>(m_Outbox.get());
  std::vector<Recording>         moves(wishes.size());
  std::vector<const Recording *> all;
  std::size_t                    gathered = 0;
  for (Wish & wish : wishes)
  {
    moves[all.size()].AddMove(kernel, { outbox, gathered }, wish.source, wish.bytes);
    all.push_back(&moves[all.size()]);
    wish.source.offset = std::exchange(gathered, gathered + (wish.bytes + SlotBytes - 1) / SlotBytes * SlotBytes);
  }
  Submit(device, all, m_Table, m_Checkpoint);
  const Buffer bytes = HostPool().Take(gathered);
  device.staging.Download(1, bytes.get(), outbox, 0, gathered);
  for (const Wish & wish : wishes)
  {
    std::memcpy(wish.target, HostData<char>(bytes) + wish.source.offset, wish.bytes);
  }
}
} // namespace clreg
