#include "Parser.h"

#include <regex>

// The manual page and the completions are made from the parser, so they cannot drift from it.
namespace clreg
{
namespace
{
std::string
Roff(const std::string & text)
{
  return "\\&" + std::regex_replace(text, std::regex("-"), "\\-") + '\n';
}

// CLI11 describes them as "TEXT:{a,b}".
std::string
ChoicesOf(const CLI::Option & option, const std::string & separator)
{
  std::smatch       choices;
  const std::string type = option.get_type_name();
  std::regex_search(type, choices, std::regex(R"(\{(.*)\})"));
  return std::regex_replace(choices.str(1), std::regex(","), separator);
}

std::vector<std::string>
FlagsOf(const CLI::Option & option)
{
  std::vector<std::string> flags;
  for (const auto & [dashes, names] : { std::pair("-", option.get_snames()), { "--", option.get_lnames() } })
  {
    std::transform(names.begin(), names.end(), std::back_inserter(flags),
                   [start = dashes](const std::string & name) { return start + name; });
  }
  return flags;
}

void
PrintOption(const CLI::Option & option)
{
  const std::string choices = ChoicesOf(option, " | ");
  const std::string value = !choices.empty()                                            ? " " + choices
                            : option.get_positional() || option.get_expected_min() == 0 ? ""
                                                                                        : " VALUE";
  std::cout << ".TP\n.B\n"
            << Roff((option.get_positional() ? option.get_name() : CLI::detail::join(FlagsOf(option), ", ")) + value)
            << Roff(option.get_description());
}

void
PrintManual(const CLI::App & app)
{
  std::cout << ".TH CLREG 1 \"\" \"clreg " CLREG_VERSION "\"\n.SH NAME\nclreg \\- " << app.get_description()
            << "\n.SH SYNOPSIS\n.B clreg\n.I COMMAND\n[\\fIARGUMENT\\fR...]\n.SH OPTIONS OF EVERY COMMAND\n";
  const CLI::App & plainest = *app.get_subcommand("manual");
  for (const CLI::Option * option : plainest.get_options())
  {
    PrintOption(*option);
  }
  std::cout << ".SH COMMANDS\n";
  for (const CLI::App * command : app.get_subcommands({}))
  {
    std::cout << ".SS " << command->get_name() << '\n' << Roff(command->get_description() + ".");
    for (const CLI::Option * option : command->get_options(
           [&](const CLI::Option * any) { return plainest.get_option_no_throw(any->get_name()) == nullptr; }))
    {
      PrintOption(*option);
    }
  }
  std::cout << R"(.SH ENVIRONMENT
.TP
.B CLREG_BACKEND, CLREG_DEVICE
The defaults of \-\-backend and \-\-device.
.TP
.B CLREG_DEVICE_MEMORY_MB
The most device memory to use.
.TP
.B CLREG_CACHE_DIR
Where compiled programs are kept.
.TP
.B CLREG_LOG
1 prints a line for each operation, with the backend that ran it.
.SH EXIT STATUS
0, or 2 for bad usage or input, or 1 for anything else.
)";
}

void
PrintCompletion(const CLI::App & app)
{
  std::string commands;
  std::string values;
  std::string flags;
  for (const CLI::App * command : app.get_subcommands({}))
  {
    const std::string & name = command->get_name();
    commands += name + " ";
    flags += "    " + name + ":*:-*) words='";
    for (const CLI::Option * option : command->get_options())
    {
      for (const std::string & flag : FlagsOf(*option))
      {
        flags += flag + " ";
        if (const std::string choices = ChoicesOf(*option, " "); !choices.empty())
        {
          values.append("    ")
            .append(name)
            .append(":")
            .append(flag)
            .append(":*) words='")
            .append(choices)
            .append("' ;;\n");
        }
      }
    }
    flags += "' ;;\n";
  }
  std::cout << "_clreg() {\n  local word=${COMP_WORDS[COMP_CWORD]} words=''\n"
            << "  case \"${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD-1]}:$word\" in\n"
            << values << flags << "  esac\n"
            << "  ((COMP_CWORD > 1)) || words='" << commands << "--help --version'\n"
            << "  COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}\ncomplete -o default -F _clreg clreg\n";
}
} // namespace

void
AddManualCommands(Parser & parser)
{
  parser.AddCommand("manual", "Print the manual page, for man", [&parser] { PrintManual(parser.app); });
  parser.AddCommand("completion", "Print the completions for bash, or zsh with bashcompinit",
                    [&parser] { PrintCompletion(parser.app); });
}
} // namespace clreg
