#include "Checks.h"

namespace clreg
{
const std::vector<KernelCheck> &
KernelChecks()
{
  // Never destroyed: another thread may still launch a kernel during exit.
  static const std::vector<KernelCheck> & all = *[]
  {
    auto * checks = new std::vector<KernelCheck>;
    for (const std::vector<KernelCheck> & some : { FilterChecks(), RegistrationChecks(), DropInChecks() })
    {
      checks->insert(checks->end(), some.begin(), some.end());
    }
    return checks;
  }();
  return all;
}

const char *
KernelsDigest()
{
  return CLREG_KERNELS_DIGEST;
}
} // namespace clreg
