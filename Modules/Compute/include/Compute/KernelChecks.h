#pragma once

#include "clregBackend.h"

#include <vector>

// The SelfTest part defines these. It uses every other part, and so comes last.
namespace clreg
{
/** A small job whose values a device must give as the CPU does. */
struct KernelCheck
{
  std::string              name;
  std::vector<std::string> programs;  ///< None of these runs on a device before the check has passed there.
  double                   tolerance; ///< For the length of the difference, over that of the CPU's values.
  std::function<std::vector<float>(const Execution &)> run;
};

/** The name of the check that jobs get the same bits in a batch as alone. */
inline constexpr const char * BatchCheck = "same bits in a batch";

const std::vector<KernelCheck> &
KernelChecks();

/** Changes with any kernel. */
const char *
KernelsDigest();
} // namespace clreg
