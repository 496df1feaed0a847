// Preloaded, this stands in for a format's library that crashes on any .mha file with "crashes" in its name.
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <unistd.h>

namespace
{
void *
Open(const char * path, const char * mode)
{
  if (std::strstr(path, "crashes") != nullptr && std::strstr(path, ".mha") != nullptr)
  {
    usleep(std::strstr(path, "late") != nullptr ? 100'000 : 0);
    std::raise(SIGSEGV);
  }
  return reinterpret_cast<decltype(&Open)>(dlsym(RTLD_NEXT, "fopen64"))(path, mode);
}
} // namespace

// Builds of the C++ library differ in which they call.
// NOLINTBEGIN(readability-identifier-naming): the C library's names.
extern "C" __attribute__((visibility("default"))) void *
fopen(const char * path, const char * mode)
{
  return Open(path, mode);
}

extern "C" __attribute__((visibility("default"))) void *
fopen64(const char * path, const char * mode)
{
  return Open(path, mode);
}

// Slow, so that a late crash comes during the restart from another.
extern "C" __attribute__((visibility("default"))) int
execvp(const char * file, char * const * argv) noexcept
{
  usleep(300'000);
  return reinterpret_cast<decltype(&execvp)>(dlsym(RTLD_NEXT, "execvp"))(file, argv);
}
// NOLINTEND(readability-identifier-naming)
