#include "Compute/Pool.h"

#include <algorithm>

namespace clreg
{
namespace
{
// Slack and reuse would hide overruns and stale pointers from the checkers.
#ifdef CLREG_CHECKED
constexpr std::size_t Granule = 16;
constexpr std::size_t MostIdleBlocks = 0;
#else
constexpr std::size_t Granule = 4096;
constexpr std::size_t MostIdleBlocks = 512; // Bounds the search in Obtain.
#endif
constexpr std::size_t MostSlackBytes = std::size_t{ 64 } << 20U; // In a block that is reused for a smaller buffer.
} // namespace

Pool::Pool(std::function<void *(std::size_t)>       allocate,
           std::function<void(void *, std::size_t)> release,
           std::size_t                              mostIdleBytes)
  : m_Allocate(std::move(allocate))
  , m_Release(std::move(release))
  , m_MostIdleBytes(mostIdleBytes)
{
}

Buffer
Pool::Take(std::size_t bytes, std::shared_ptr<void> owner)
{
  const Block block = Obtain((bytes / Granule + 1) * Granule);
  return { block.memory, [this, block, owner = std::move(owner)](void *)
           {
             const std::scoped_lock lock(m_Mutex);
             m_Idle.push_front(block);
             m_Use.inUse -= block.bytes;
             m_Use.idle += block.bytes;
             ShrinkIdleTo(m_MostIdleBytes);
           } };
}

Pool::Block
Pool::Obtain(std::size_t bytes)
{
  const std::scoped_lock lock(m_Mutex);
  auto                   best = m_Idle.end();
  for (auto idle = m_Idle.begin(); idle != m_Idle.end(); ++idle)
  {
    if (idle->bytes >= bytes && idle->bytes <= bytes + std::min(bytes, MostSlackBytes) &&
        (best == m_Idle.end() || idle->bytes < best->bytes))
    {
      best = idle;
    }
  }
  Block block{ nullptr, bytes };
  if (best != m_Idle.end())
  {
    block = *best;
    m_Idle.erase(best);
    m_Use.idle -= block.bytes;
  }
  else
  {
    try
    {
      block.memory = m_Allocate(bytes);
    }
    catch (const std::exception &)
    {
      ShrinkIdleTo(0);
      block.memory = m_Allocate(bytes);
    }
  }
  m_Use.inUse += block.bytes;
  m_Use.peak = std::max(m_Use.peak, m_Use.inUse + m_Use.idle);
  return block;
}

void
Pool::ShrinkIdleTo(std::size_t bytes)
{
  while (m_Use.idle > bytes || m_Idle.size() > MostIdleBlocks)
  {
    m_Release(m_Idle.back().memory, m_Idle.back().bytes);
    m_Use.idle -= m_Idle.back().bytes;
    m_Idle.pop_back();
  }
}

void
Pool::ReleaseIdle()
{
  const std::scoped_lock lock(m_Mutex);
  ShrinkIdleTo(0);
  m_Use.peak = m_Use.inUse;
}

MemoryUse
Pool::Use() const
{
  const std::scoped_lock lock(m_Mutex);
  return m_Use;
}
} // namespace clreg
