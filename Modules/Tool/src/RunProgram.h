#pragma once

#include "Workflow/Context.h"

namespace clreg
{
/** Runs a program with every plugin that is installed beside it or beside clreg, and notes what the drop-ins did.
 * Returns its exit status, as a shell would. */
int
RunUnderPlugins(const Context & context, const ExecutionOptions & where, const std::vector<std::string> & words);
} // namespace clreg
