#pragma once

#include "Queue.h"

#include <array>
#include <mutex>

namespace clreg
{
/** Moves data through a ring of pinned chunks, so that the host copies one chunk while the bus carries another. */
class Staging
{
public:
  Staging(cl_context context, Queue & queue);
  Staging(const Staging &) = delete;
  Staging &
  operator=(const Staging &) = delete;
  ~Staging();

  /** Returns once `source` has been read; the transfer itself may still be queued. */
  void
  Upload(int threads, cl_mem target, std::size_t offset, const void * source, std::size_t bytes);

  void
  Download(int threads, void * target, cl_mem source, std::size_t offset, std::size_t bytes);

private:
  void
  Pin(std::size_t chunkBytes);
  void
  Unpin();
  void
  GrowFor(std::size_t bytes);

  static constexpr std::size_t ChunkCount = 4;

  cl_context                         m_Context;
  Queue &                            m_Queue;
  std::size_t                        m_ChunkBytes = 0;
  OwnedMemory                        m_Pinned;
  char *                             m_Chunks = nullptr;
  std::array<OwnedEvent, ChunkCount> m_LastUses;
  std::size_t                        m_Next = 0;
  std::mutex                         m_Mutex;
};
} // namespace clreg
