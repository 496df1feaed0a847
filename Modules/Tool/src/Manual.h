#pragma once

#include "Workflow/Commands.h"

namespace clreg
{
inline constexpr const char * Description = "Fast medical image registration on any GPU, or on the CPU.";

/** For man. Every command takes the `common` options. */
std::string
ManualPage(const std::vector<Command> & commands, const std::vector<Option> & common);

/** For bash. */
std::string
Completions(const std::vector<Command> & commands, const std::vector<Option> & common);
} // namespace clreg
