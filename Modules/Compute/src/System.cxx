#include "Compute/System.h"

#include <cerrno>
#include <cstdio>
#include <memory>

#ifdef _WIN32
#  include <fcntl.h>
#  include <io.h>
#  define WIN32_LEAN_AND_MEAN
#  include <windows.h>
#else
#  include <fcntl.h>
#  include <pthread.h>
#  include <sys/mman.h>
#  include <unistd.h>
#endif

namespace clreg
{
void
CallInForkedChildren([[maybe_unused]] void (*action)())
{
#ifndef _WIN32
  pthread_atfork(nullptr, nullptr, action);
#endif
}

void
PreferHugePages([[maybe_unused]] void * memory, [[maybe_unused]] std::size_t bytes)
{
#ifdef MADV_HUGEPAGE
  constexpr std::size_t hugePage = std::size_t{ 2 } << 20U;
  if (std::align(hugePage, hugePage, memory, bytes) != nullptr)
  {
    madvise(memory, bytes / hugePage * hugePage, MADV_HUGEPAGE);
  }
#endif
}

std::size_t
PhysicalMemoryBytes()
{
#ifdef _WIN32
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof(status);
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
#else
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
#endif
}

// Windows cannot open a folder. Some other file systems cannot flush one, and say so with EINVAL.
void
FlushToDisk(const std::filesystem::path & path)
{
#ifdef _WIN32
  const int  file = _wopen(path.c_str(), _O_WRONLY | _O_BINARY);
  const auto flush = _commit;
#else
  const int  file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const auto flush = fsync;
#endif
  if (file < 0)
  {
    return;
  }
  const int cause = flush(file) == 0 ? 0 : errno;
  close(file);
  if (cause != 0 && cause != EINVAL)
  {
    throw std::filesystem::filesystem_error("cannot flush", path, std::error_code(cause, std::generic_category()));
  }
}

bool
SwapFolders([[maybe_unused]] const std::filesystem::path & a, [[maybe_unused]] const std::filesystem::path & b)
{
#ifdef RENAME_EXCHANGE
  return renameat2(AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), RENAME_EXCHANGE) == 0;
#else
  return false;
#endif
}

bool
IsDiskFailure(int error)
{
#ifdef EDQUOT
  error = error == EDQUOT ? ENOSPC : error;
#endif
  return error == ENOSPC || error == EFBIG || error == EIO;
}
} // namespace clreg
