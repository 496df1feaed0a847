#include "Staging.h"

#include "Compute/Parallel.h"

namespace clreg
{
Staging::Staging(cl_context context, Queue & queue)
  : m_Queue(queue)
{
  constexpr std::size_t bytes = ChunkBytes * ChunkCount;
  m_Pinned.reset(CLREG_CREATE(clCreateBuffer, context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr));
  m_Chunks = static_cast<char *>(CLREG_CREATE(clEnqueueMapBuffer, queue.Handle(), m_Pinned.get(), CL_TRUE,
                                              CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr));
}

Staging::~Staging()
{
  clEnqueueUnmapMemObject(m_Queue.Handle(), m_Pinned.get(), m_Chunks, 0, nullptr, nullptr);
  clFinish(m_Queue.Handle());
}

void
Staging::Upload(int threads, cl_mem target, const void * source, std::size_t bytes)
{
  const std::scoped_lock lock(m_Mutex);
  for (std::size_t done = 0; done < bytes; done += ChunkBytes)
  {
    const std::size_t chunk = m_Next++ % ChunkCount;
    if (m_LastUses[chunk])
    {
      m_Queue.WaitFor(m_LastUses[chunk].get());
    }
    const std::size_t size = std::min(ChunkBytes, bytes - done);
    char *            memory = m_Chunks + chunk * ChunkBytes;
    ParallelCopy(threads, memory, static_cast<const char *>(source) + done, size);
    cl_event use = nullptr;
    CLREG_CALL(clEnqueueWriteBuffer, m_Queue.Handle(), target, CL_FALSE, done, size, memory, 0, nullptr, &use);
    m_LastUses[chunk].reset(use);
    m_Queue.Flush();
  }
}

void
Staging::Download(int threads, void * target, cl_mem source, std::size_t offset, std::size_t bytes)
{
  const std::scoped_lock lock(m_Mutex);
  // The queue is in order, so a read cannot overtake an upload from the same chunk.
  std::size_t requested = 0;
  for (std::size_t done = 0; done < bytes; done += ChunkBytes)
  {
    for (; requested < std::min(bytes, done + ChunkCount * ChunkBytes); requested += ChunkBytes)
    {
      const std::size_t chunk = requested / ChunkBytes % ChunkCount;
      cl_event          use = nullptr;
      CLREG_CALL(clEnqueueReadBuffer, m_Queue.Handle(), source, CL_FALSE, offset + requested,
                 std::min(ChunkBytes, bytes - requested), m_Chunks + chunk * ChunkBytes, 0, nullptr, &use);
      m_LastUses[chunk].reset(use);
    }
    m_Queue.Flush();
    const std::size_t chunk = done / ChunkBytes % ChunkCount;
    m_Queue.WaitFor(m_LastUses[chunk].get());
    m_LastUses[chunk].reset();
    ParallelCopy(threads, static_cast<char *>(target) + done, m_Chunks + chunk * ChunkBytes,
                 std::min(ChunkBytes, bytes - done));
  }
}
} // namespace clreg
