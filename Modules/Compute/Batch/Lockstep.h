#pragma once

#include "Batch/Submit.h"

#include <future>

namespace clreg
{
/** Larger transfers go by the queue's own commands. */
inline constexpr std::size_t MostSharedTransfer = std::size_t{ 1 } << 19U;

/** Where the lanes of a batch meet. Once each is waiting or done, their calls are queued together. */
class Lockstep
{
public:
  /** What a lane waits for, beyond its calls being queued. */
  struct Wish
  {
    bool        finishes = false;
    void *      target = nullptr; ///< Of a download.
    Address     source{};
    std::size_t bytes = 0;
  };

  Lockstep(Device & device, std::size_t lanes, Checkpoint checkpoint);

  /** Throws what made the batch fail, if anything has. */
  void
  Meet(const Recording & recording, const Wish & wish);

  /** A `failure` ends the other lanes too, when they next meet. */
  void
  Leave(const std::exception_ptr & failure);

  std::exception_ptr
  Failure();

  Device &          device;
  const std::size_t lanes;

private:
  void
  EndRoundIfFull();

  void
  ServeRound();

  void
  Download(std::vector<Wish> wishes);

  Checkpoint                     m_Checkpoint;
  ArgumentTable                  m_Table;
  Buffer                         m_Outbox; // Gathers the lanes' downloads.
  std::mutex                     m_Mutex;
  std::size_t                    m_Running;
  std::vector<const Recording *> m_Recordings;
  std::vector<Wish>              m_Wishes;
  std::promise<void>             m_Round;
  std::shared_future<void>       m_RoundIsOver = m_Round.get_future();
  std::exception_ptr             m_Failure;
};
} // namespace clreg
