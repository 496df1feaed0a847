#pragma once

#include "Workflow/PairRegistration.h"

namespace clreg
{
/** The files that an export may write. Throws an InputError if it cannot hold the pair's result. */
std::vector<std::string>
ExportNames(const PairRegistration & pair, const std::filesystem::path & folder);

/** Writes into `scratch` what is bound for `folder`, and returns the arguments that give the other program the result.
 */
std::string
Export(Context &                     context,
       const PairRegistration &      pair,
       const std::filesystem::path & scratch,
       const std::filesystem::path & folder);
} // namespace clreg
