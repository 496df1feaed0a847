#ifndef clregParser_h
#define clregParser_h

#include "Commands.h"
#include "Compute/Text.h"
#include "Workflow/Names.h"

#include <CLI/CLI.hpp>

namespace clreg
{
template <typename TValue, typename TTarget>
void
AddChoice(CLI::App &                            command,
          const std::string &                   name,
          const std::map<std::string, TValue> & choices,
          TTarget &                             target,
          const std::string &                   help)
{
  command
    .add_option_function<std::string>(
      name, [&target, choices](const std::string & choice) { target = choices.at(Lowercase(choice)); }, help)
    ->check(CLI::IsMember(choices, CLI::ignore_case));
}

inline void
AddPixelType(CLI::App & command, std::optional<PixelType> & type, const std::string & byDefault)
{
  AddChoice<PixelType>(command, "--type", PixelTypes, type, "The output's pixel type. Default: " + byDefault);
}

inline void
AddWarpOptions(CLI::App & command, WarpOptions & options, const std::string & outside)
{
  AddChoice<Interpolation>(command, "--interpolation", Interpolations, options.interpolation, "Default: linear");
  command.add_option("--default", options.outside, "The value beyond the image. Default: " + outside);
  AddPixelType(command, options.type, "the warped image's own");
}

struct Parser
{
  /** With the options that all commands take. */
  CLI::App &
  AddCommand(const std::string & name, const std::string & help, const std::function<void()> & run)
  {
    CLI::App & command = *app.add_subcommand(name, help)->callback([this, run] { chosen = run; });
    AddChoice<Backend>(command, "--backend", Backends, backend, "Default: CLREG_BACKEND, or auto");
    command.add_option("--device", common.execution.device, "An index or part of a name from 'clreg devices'");
    command.add_option("--threads", common.execution.threads, "CPU threads. Default: all")->check(CLI::Range(1, 1024));
    command.add_flag("-q,--quiet", common.quiet, "Print only warnings and errors");
    return command;
  }

  CLI::App               app{ "Fast medical image registration on any GPU, or on the CPU.", "clreg" };
  std::function<void()>  chosen;
  std::optional<Backend> backend;
  CommonOptions          common;
};

/** register and batch. */
void
AddRegisterCommands(Parser & parser);

/** manual and completion, which describe the others. */
void
AddManualCommands(Parser & parser);

/** The commands of Stages.h. */
void
AddStageCommands(Parser & parser);
} // namespace clreg

#endif
