#pragma once

#include "Compute/Buffer.h"
#include "clregDevices.h"

#include <functional>
#include <list>
#include <mutex>

namespace clreg
{
/** Keeps released buffers for reuse, since fresh memory costs more than most kernels. */
class Pool
{
public:
  /** `allocate` throws when it fails. */
  Pool(std::function<void *(std::size_t)>       allocate,
       std::function<void(void *, std::size_t)> release,
       std::size_t                              mostIdleBytes);
  Pool(const Pool &) = delete;
  Pool &
  operator=(const Pool &) = delete;
  ~Pool() { ShrinkIdleTo(0); }

  /** The pool must outlive the buffer, which holds on to `owner` for that. */
  Buffer
  Take(std::size_t bytes, std::shared_ptr<void> owner = {});

  void
  ReleaseIdle();

  MemoryUse
  Use() const;

private:
  struct Block
  {
    void *      memory;
    std::size_t bytes;
  };

  Block
  Obtain(std::size_t bytes);

  void
  ShrinkIdleTo(std::size_t bytes);

  std::function<void *(std::size_t)>       m_Allocate;
  std::function<void(void *, std::size_t)> m_Release;
  std::size_t                              m_MostIdleBytes;
  mutable std::mutex                       m_Mutex;
  std::list<Block>                         m_Idle; // Newest first.
  MemoryUse                                m_Use;
};
} // namespace clreg
