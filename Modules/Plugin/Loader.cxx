// The library that ITK_AUTOLOAD_PATH finds. It links no ITK, because loading one ITK into a program that runs another
// crashes it before any code could object. ITK's itkLoad has no way to decline either, so this works as it is loaded,
// and ITK, finding no itkLoad, closes it again.
#include <cstdlib>
#include <dlfcn.h>
#include <fstream>
#include <iostream>
#include <string>

namespace
{
// The one installed with this plugin, since LD_LIBRARY_PATH may lead to a build for another ITK.
void *
OpenOwn(const std::string & name)
{
  void * library = dlopen(("$ORIGIN/../../" + name).c_str(), RTLD_LAZY);
  return library != nullptr ? library : dlopen(name.c_str(), RTLD_LAZY);
}

// Returns why not.
std::string
RegisterDropIns()
{
  if (dlopen(CLREG_ITK_LIBRARY, RTLD_LAZY | RTLD_NOLOAD) == nullptr)
  {
    return "it was built for ITK " CLREG_ITK_VERSION ", and this program has not loaded " CLREG_ITK_LIBRARY;
  }
  void * library = OpenOwn(CLREG_CORE_LIBRARY) != nullptr ? OpenOwn(CLREG_LIBRARY) : nullptr;
  void * entry = library != nullptr ? dlsym(library, "clregRegisterFactories") : nullptr;
  if (entry == nullptr)
  {
    return dlerror();
  }
  reinterpret_cast<void (*)()>(entry)();
  return {};
}

// `clreg run` offers a plugin for every ITK, so it is the one to say whether any was used.
__attribute__((constructor)) void
Load()
{
  const std::ios_base::Init streams;
  const std::string         refusal = RegisterDropIns();
  if (const char * record = std::getenv("CLREG_RECORD"))
  {
    std::ofstream(record, std::ios::app) << "plugin\t\t\t" << refusal << '\n';
  }
  else if (!refusal.empty())
  {
    std::cerr << "clreg: the plugin is not used: " << refusal << '\n';
  }
}
} // namespace
