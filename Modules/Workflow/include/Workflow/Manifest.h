#pragma once

#include "Workflow/RegisterOptions.h"

namespace clreg
{
inline constexpr std::size_t MostPairs = 1'000'000;

struct CohortPair
{
  std::string     name; ///< Of its folder, and unique.
  RegisterOptions options;
};

struct Manifest
{
  std::vector<CohortPair>  pairs;
  std::string              warning;
  std::vector<std::string> bases{}; ///< What was put before the relative paths.
};

/** Each pair gets the `shared` options, with its row's files in their place and its own folder inside theirs. Paths are
 * made absolute, the rows' from the manifest's folder. Failures are InputErrors that name the file. */
Manifest
ReadManifest(const std::string & path, const RegisterOptions & shared);
} // namespace clreg
