#include "Compute/Text.h"
#include "Manual.h"
#include "RunProgram.h"
#include "Signals.h"
#include "Terminal.h"

#include <CLI/CLI.hpp>

namespace clreg
{
namespace
{
constexpr int FailedVerdict = 3;
constexpr int BadInput = 2;
constexpr int Failure = 1;

template <typename TValue>
void
Add(CLI::App & command, const Option & option, const Setter<TValue> & set, std::vector<std::string> & given)
{
  const auto take = [&](const TValue & value)
  {
    given.push_back(option.Key());
    Naming(option.Flag(), [&] { set(value); });
  };
  if constexpr (std::is_same_v<TValue, bool>)
  {
    command.add_flag_callback(
      option.flags, [take] { take(true); }, option.help);
  }
  else
  {
    // An empty value, as from an unset shell variable, must not pass for an option that was left out.
    CLI::Option * added =
      command.add_option_function<TValue>(option.flags, take, option.help)
        ->required(option.isRequired)
        ->check([](const std::string & value) { return value.empty() ? "the value is empty" : ""; });
    if (!option.choices.empty())
    {
      added->type_name("{" + Joined(option.choices, ",") + "}");
    }
    if (!option.words.empty())
    {
      added->type_name(Joined(option.words, " "));
    }
    if (std::is_same_v<TValue, std::vector<std::string>> && option.flags[0] == '-')
    {
      added->allow_extra_args(false); // Or else "[FILE,1]" would be split into a list.
    }
  }
}

void
Complain(std::string message)
{
  std::replace(message.begin(), message.end(), '\n', ' ');
  std::cerr << (message.empty() ? "" : "clreg: " + message + '\n');
}

// Returns whether a verdict is `failed`.
bool
RunInTerminal(const Command & command, const ExecutionOptions & where, bool isQuiet)
{
  const auto  print = [](const std::string & text) { std::cout << text << std::flush; };
  ProgressBar bar;
  Context     context;
  context.execution = where.Resolved();
  context.spacing = where.spacing;
  context.endsProcess = true;
  context.onOutput = print;
  context.onWarning = [](const std::string & warning) { Complain("warning: " + warning); };
  context.overwrites = where.overwrites;
  if (!isQuiet)
  {
    context.onSummary = print;
    context.onNote = Complain;
    context.onProgress = [&bar](double share) { bar.Show(share); };
  }
  command.run(context);
  return context.hasFailedVerdict;
}

// How many of the words are clreg's own, in `clreg run [OPTION...] [--] PROGRAM [ARGUMENT...]`.
int
OwnWordsOfRun(int argc, char ** argv, const std::vector<Option> & common)
{
  int own = 2;
  for (; own < argc && argv[own][0] == '-' && std::string(argv[own]) != "--"; ++own)
  {
    const auto takesNext = [word = argv[own]](const Option & option)
    { return option.Flag() == word && !std::holds_alternative<Setter<bool>>(option.set); };
    own += std::any_of(common.begin(), common.end(), takesNext) ? 1 : 0;
  }
  return std::min(own, argc);
}

int
ParseAndRun(int argc, char ** argv)
{
  ExecutionOptions    where;
  bool                isQuiet = false;
  std::vector<Option> common = where.Options();
  common.push_back(Value<bool>("-q,--quiet", isQuiet, "Print only warnings and errors"));
  std::vector<std::string> program;
  int                      status = 0;
  if (argc > 1 && std::string(argv[1]) == "run")
  {
    const int own = OwnWordsOfRun(argc, argv, common);
    program.assign(argv + own + (own < argc && std::string(argv[own]) == "--" ? 1 : 0), argv + argc);
    argc = own;
  }
  else
  {
    HandleSignals(argc > 1 && std::string(argv[1]) == "batch" ? argv : nullptr);
  }
  std::vector<Command> commands = Commands();
#ifdef __linux__
  commands.push_back(
    { "run",
      "Run another program with ITK's classes replaced by the drop-ins, and say what they did",
      { Value<std::vector<std::string>>("PROGRAM", program, "The program, and then its own arguments") },
      [&](Context & context) { status = RunUnderPlugins(context, where, program); } });
#endif
  commands.push_back({ "manual", "Print the manual page, for man", {}, [&](Context & context) {
                        context.onOutput(ManualPage(commands, common));
                      } });
  commands.push_back(
    { "completion", "Print the completions for bash, or zsh with bashcompinit", {}, [&](Context & context) {
       context.onOutput(Completions(commands, common));
     } });

  CLI::App app(Description, "clreg");
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", "clreg " CLREG_VERSION);
  const Command *          chosen = nullptr;
  std::vector<std::string> given;
  for (const Command & command : commands)
  {
    CLI::App & parser = *app.add_subcommand(command.name, command.help)->callback([&] { chosen = &command; });
    for (const std::vector<Option> * options : { &std::as_const(common), &command.options })
    {
      for (const Option & option : *options)
      {
        std::visit([&](const auto & set) { Add(parser, option, set, given); }, option.set);
      }
    }
  }
  try
  {
    app.parse(argc, argv);
  }
  catch (const CLI::Success & request)
  {
    return app.exit(request);
  }
  catch (const CLI::ParseError & error)
  {
    throw InputError(error.what());
  }
  if (chosen == nullptr)
  {
    throw InputError("name a command, such as register or apply; --help lists them");
  }
  CheckTogether(chosen->options, given, &Option::Flag);
  return RunInTerminal(*chosen, where, isQuiet) ? FailedVerdict : status;
}

int
Run(int argc, char ** argv)
{
  try
  {
    const int status = ParseAndRun(argc, argv);
    return std::cout.flush() ? status : throw std::runtime_error("cannot write to standard output");
  }
  catch (const std::exception & error)
  {
    Complain(dynamic_cast<const std::bad_alloc *>(&error) != nullptr ? "out of memory" : error.what());
    return dynamic_cast<const InputError *>(&error) != nullptr ? BadInput : Failure;
  }
}
} // namespace
} // namespace clreg

int
main(int argc, char ** argv)
{
  // Every output is closed by now, and a GPU driver's orderly teardown can take longer than the registration.
  std::_Exit(clreg::Run(argc, argv));
}
