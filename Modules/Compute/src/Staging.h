#ifndef clregStaging_h
#define clregStaging_h

#include <CL/opencl.hpp>

#include <array>
#include <mutex>

namespace clreg
{
/** Moves data through a ring of pinned chunks, so that the host copies one chunk while the bus carries another. */
class Staging
{
public:
  Staging(const cl::Context & context, cl::CommandQueue queue);

  /** Returns once `source` has been read; the transfer itself may still be queued. */
  void
  Upload(int threads, const cl::Buffer & target, const void * source, std::size_t bytes);

  void
  Download(int threads, void * target, const cl::Buffer & source, std::size_t offset, std::size_t bytes);

private:
  struct Chunk
  {
    char *    memory = nullptr;
    cl::Event lastUse;
  };

  static constexpr std::size_t ChunkBytes = std::size_t{ 4 } << 20U;
  static constexpr std::size_t ChunkCount = 4;

  cl::CommandQueue              m_Queue;
  cl::Buffer                    m_Pinned;
  std::array<Chunk, ChunkCount> m_Chunks;
  std::size_t                   m_Next = 0;
  std::mutex                    m_Mutex;
};
} // namespace clreg

#endif
