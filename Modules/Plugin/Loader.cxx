// The library that ITK_AUTOLOAD_PATH finds. It links no ITK, because loading one ITK into a program that runs another
// crashes it before any code could object. ITK's itkLoad has no way to decline either, so this works as it is loaded,
// and ITK, finding no itkLoad, closes it again.
#include <cstdio>
#include <dlfcn.h>

namespace
{
__attribute__((constructor)) void
RegisterDropIns()
{
  if (dlopen(CLREG_ITK_LIBRARY, RTLD_LAZY | RTLD_NOLOAD) == nullptr)
  {
    std::fputs("clreg: the plugin is not used: it was built for ITK " CLREG_ITK_VERSION
               ", and this program has not loaded " CLREG_ITK_LIBRARY "\n",
               stderr);
    return;
  }
  void * library = dlopen(CLREG_LIBRARY, RTLD_LAZY);
  void * entry = library != nullptr ? dlsym(library, "clregRegisterFactories") : nullptr;
  if (entry == nullptr)
  {
    std::fprintf(stderr, "clreg: the plugin is not used: %s\n", dlerror());
    return;
  }
  reinterpret_cast<void (*)()>(entry)();
}
} // namespace
