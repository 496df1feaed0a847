#include "Compute/HostMemory.h"

#include "Compute/Parallel.h"
#include "Compute/System.h"

#include <new>

namespace clreg
{
namespace
{
constexpr std::size_t      Page = 4096;
constexpr std::align_val_t CacheLine{ 64 };
constexpr std::size_t      MostIdleHostBytes = std::size_t{ 512 } << 20U;
} // namespace

Pool &
HostPool()
{
  // Never destroyed: buffers may be released during exit.
  static Pool & pool = *new Pool(
    [](std::size_t bytes)
    {
      void * memory = ::operator new(bytes, CacheLine);
      PreferHugePages(memory, bytes);
      return memory;
    },
    [](void * memory, std::size_t) { ::operator delete(memory, CacheLine); }, MostIdleHostBytes);
  return pool;
}

void
TouchPages(int threads, void * memory, std::size_t bytes)
{
  PreferHugePages(memory, bytes);
  const auto touch = [memory](std::ptrdiff_t page) { static_cast<volatile char *>(memory)[page * Page] = 0; };
  ParallelFor(threads, static_cast<std::ptrdiff_t>(bytes / Page), 64, OneByOne(touch));
}
} // namespace clreg
