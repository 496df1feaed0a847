#include "Staging.h"

#include "Compute/Parallel.h"

namespace clreg
{
namespace
{
// Large chunks move a large image in two thirds of the time, but pinning them would delay every small job's start.
#ifdef CLREG_CHECKED
// Small images then wrap the ring too, and a race detector has less to clear after each launch.
constexpr std::size_t SmallChunkBytes = 4096;
#else
constexpr std::size_t SmallChunkBytes = std::size_t{ 4 } << 20U;
#endif
constexpr std::size_t LargeChunkBytes = std::size_t{ 16 } << 20U;
constexpr std::size_t FewestLargeChunks = 8;
} // namespace

Staging::Staging(cl_context context, Queue & queue)
  : m_Context(context)
  , m_Queue(queue)
{
  Pin(SmallChunkBytes);
}

Staging::~Staging()
{
  Unpin();
}

void
Staging::Pin(std::size_t chunkBytes)
{
  const std::size_t bytes = chunkBytes * ChunkCount;
  OwnedMemory       pinned(
          CLREG_CREATE(clCreateBuffer, m_Context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr));
  void * chunks = CLREG_CREATE(clEnqueueMapBuffer, m_Queue.Handle(), pinned.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                               0, bytes, 0, nullptr, nullptr);
  if (m_Pinned)
  {
    Unpin();
  }
  m_Pinned = std::move(pinned);
  m_Chunks = static_cast<char *>(chunks);
  m_ChunkBytes = chunkBytes;
}

void
Staging::Unpin()
{
  clEnqueueUnmapMemObject(m_Queue.Handle(), m_Pinned.get(), m_Chunks, 0, nullptr, nullptr);
  clFinish(m_Queue.Handle());
}

void
Staging::GrowFor(std::size_t bytes)
{
  if (bytes >= FewestLargeChunks * LargeChunkBytes && m_ChunkBytes < LargeChunkBytes)
  {
    m_Queue.Finish(); // Unpin would keep a failure to itself.
    Pin(LargeChunkBytes);
  }
}

void
Staging::Upload(int threads, cl_mem target, std::size_t offset, const void * source, std::size_t bytes)
{
  const std::scoped_lock lock(m_Mutex);
  GrowFor(bytes);
  for (std::size_t done = 0; done < bytes; done += m_ChunkBytes)
  {
    const std::size_t chunk = m_Next++ % ChunkCount;
    if (m_LastUses[chunk])
    {
      m_Queue.WaitFor(m_LastUses[chunk].get());
    }
    const std::size_t size = std::min(m_ChunkBytes, bytes - done);
    char *            memory = m_Chunks + chunk * m_ChunkBytes;
    ParallelCopy(threads, memory, static_cast<const char *>(source) + done, size);
    cl_event use = nullptr;
    CLREG_CALL(clEnqueueWriteBuffer, m_Queue.Handle(), target, CL_FALSE, offset + done, size, memory, 0, nullptr, &use);
    m_LastUses[chunk].reset(use);
    m_Queue.Flush();
  }
}

void
Staging::Download(int threads, void * target, cl_mem source, std::size_t offset, std::size_t bytes)
{
  const std::scoped_lock lock(m_Mutex);
  GrowFor(bytes);
  // The queue is in order, so a read cannot overtake an upload from the same chunk.
  std::size_t requested = 0;
  for (std::size_t done = 0; done < bytes; done += m_ChunkBytes)
  {
    for (; requested < std::min(bytes, done + ChunkCount * m_ChunkBytes); requested += m_ChunkBytes)
    {
      const std::size_t chunk = requested / m_ChunkBytes % ChunkCount;
      cl_event          use = nullptr;
      CLREG_CALL(clEnqueueReadBuffer, m_Queue.Handle(), source, CL_FALSE, offset + requested,
                 std::min(m_ChunkBytes, bytes - requested), m_Chunks + chunk * m_ChunkBytes, 0, nullptr, &use);
      m_LastUses[chunk].reset(use);
    }
    m_Queue.Flush();
    const std::size_t chunk = done / m_ChunkBytes % ChunkCount;
    m_Queue.WaitFor(m_LastUses[chunk].get());
    m_LastUses[chunk].reset();
    ParallelCopy(threads, static_cast<char *>(target) + done, m_Chunks + chunk * m_ChunkBytes,
                 std::min(m_ChunkBytes, bytes - done));
  }
}
} // namespace clreg
