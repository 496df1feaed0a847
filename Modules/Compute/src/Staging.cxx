#include "Staging.h"

#include "Parallel.h"

namespace clreg
{
Staging::Staging(const cl::Context & context, cl::CommandQueue queue)
  : m_Queue(std::move(queue))
  , m_Pinned(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, ChunkBytes * ChunkCount)
{
  auto * memory = static_cast<char *>(
    m_Queue.enqueueMapBuffer(m_Pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, ChunkBytes * ChunkCount));
  for (std::size_t n = 0; n < ChunkCount; ++n)
  {
    m_Chunks[n].memory = memory + n * ChunkBytes;
  }
}

void
Staging::Upload(int threads, const cl::Buffer & target, const void * source, std::size_t bytes)
{
  const std::lock_guard lock(m_Mutex);
  for (std::size_t done = 0; done < bytes; done += ChunkBytes)
  {
    Chunk & chunk = m_Chunks[m_Next++ % ChunkCount];
    if (const cl::Event lastUse = std::move(chunk.lastUse); lastUse() != nullptr)
    {
      lastUse.wait();
    }
    const std::size_t size = std::min(ChunkBytes, bytes - done);
    ParallelCopy(threads, chunk.memory, static_cast<const char *>(source) + done, size);
    m_Queue.enqueueWriteBuffer(target, CL_FALSE, done, size, chunk.memory, nullptr, &chunk.lastUse);
    m_Queue.flush();
  }
}

void
Staging::Download(int threads, void * target, const cl::Buffer & source, std::size_t offset, std::size_t bytes)
{
  const std::lock_guard lock(m_Mutex);
  // The queue is in order, so a read cannot overtake an upload from the same chunk.
  std::size_t requested = 0;
  for (std::size_t done = 0; done < bytes; done += ChunkBytes)
  {
    for (; requested < std::min(bytes, done + ChunkCount * ChunkBytes); requested += ChunkBytes)
    {
      Chunk & chunk = m_Chunks[requested / ChunkBytes % ChunkCount];
      m_Queue.enqueueReadBuffer(source, CL_FALSE, offset + requested, std::min(ChunkBytes, bytes - requested),
                                chunk.memory, nullptr, &chunk.lastUse);
    }
    m_Queue.flush();
    const Chunk & chunk = m_Chunks[done / ChunkBytes % ChunkCount];
    chunk.lastUse.wait();
    ParallelCopy(threads, static_cast<char *>(target) + done, chunk.memory, std::min(ChunkBytes, bytes - done));
  }
}
} // namespace clreg
