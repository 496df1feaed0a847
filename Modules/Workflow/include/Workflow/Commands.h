#pragma once

#include "Workflow/Context.h"

namespace clreg
{
struct Command
{
  std::string                    name;
  std::string                    help;
  std::vector<Option>            options; ///< They set the values that `run` owns.
  std::function<void(Context &)> run;
};

/** Each with fresh values. All take the ExecutionOptions too. */
std::vector<Command>
Commands();

/** As JSON, best first. */
std::string
DeviceReport();
} // namespace clreg
