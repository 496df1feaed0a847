// Preloaded, this stands in for a format's library that crashes on any .mha file with "crashes" in its name.
#include <csignal>
#include <cstring>
#include <dlfcn.h>

extern "C" __attribute__((visibility("default"))) void *
fopen64(const char * path, const char * mode) // NOLINT(readability-identifier-naming): the C library's name.
{
  if (std::strstr(path, "crashes") != nullptr && std::strstr(path, ".mha") != nullptr)
  {
    std::raise(SIGSEGV);
  }
  return reinterpret_cast<decltype(&fopen64)>(dlsym(RTLD_NEXT, "fopen64"))(path, mode);
}
