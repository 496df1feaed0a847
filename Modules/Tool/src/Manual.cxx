#include "Manual.h"
#include "Compute/Text.h"

namespace clreg
{
namespace
{
std::string
Replaced(const std::string & text, char letter, const std::string & by)
{
  std::string result;
  for (const char next : text)
  {
    result += next == letter ? by : std::string(1, next);
  }
  return result;
}

std::string
Roff(const std::string & text)
{
  return "\\&" + Replaced(text, '-', "\\-") + '\n';
}

void
Describe(std::ostream & page, const std::vector<Option> & options)
{
  for (const Option & option : options)
  {
    const bool hasValue = option.flags[0] == '-' && !std::holds_alternative<Setter<bool>>(option.set);
    page << ".TP\n.B\n"
         << Roff(Replaced(option.flags, ',', ", ") + (!option.choices.empty() ? " " + Joined(option.choices, " | ")
                                                      : hasValue              ? " VALUE"
                                                                              : ""))
         << Roff(option.help);
  }
}
} // namespace

std::string
ManualPage(const std::vector<Command> & commands, const std::vector<Option> & common)
{
  std::ostringstream page;
  page << ".TH CLREG 1 \"\" \"clreg " CLREG_VERSION "\"\n.SH NAME\nclreg \\- " << Description
       << "\n.SH SYNOPSIS\n.B clreg\n.I COMMAND\n[\\fIARGUMENT\\fR...]\n.SH OPTIONS OF EVERY COMMAND\n";
  Describe(page, { { "-h,--help", "Print the command's options", Setter<bool>() } });
  Describe(page, common);
  page << ".SH COMMANDS\n";
  for (const Command & command : commands)
  {
    Describe(page << ".SS " << command.name << '\n' << Roff(command.help + "."), command.options);
  }
  return page.str() + R"(.SH ENVIRONMENT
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
.B CLREG_SELF_TEST
0 uses a device without testing it.
.TP
.B CLREG_LOG
1 prints a line for each operation, with the backend that ran it.
.SH EXIT STATUS
0, or 2 for bad usage or input, or 1 for anything else.
)";
}

std::string
Completions(const std::vector<Command> & commands, const std::vector<Option> & common)
{
  std::string        names;
  std::ostringstream values;
  std::ostringstream flags;
  for (const Command & command : commands)
  {
    names += command.name + " ";
    flags << "    " << command.name << ":*:-*) words='-h --help";
    for (const std::vector<Option> * options : { &common, &command.options })
    {
      for (const Option & option : *options)
      {
        flags << (option.flags[0] == '-' ? " " + Replaced(option.flags, ',', " ") : "");
        if (option.flags[0] == '-' && !option.choices.empty())
        {
          values << "    " << command.name << ':' << option.Flag() << ":*) words='" << Joined(option.choices, " ")
                 << "' ;;\n";
        }
      }
    }
    flags << "' ;;\n";
  }
  return "_clreg() {\n  local word=${COMP_WORDS[COMP_CWORD]} words=''\n"
         "  case \"${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD-1]}:$word\" in\n" +
         values.str() + flags.str() + "  esac\n  ((COMP_CWORD > 1)) || words='" + names +
         "--help --version'\n  COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n}\ncomplete -o default -F _clreg "
         "clreg\n";
}
} // namespace clreg
