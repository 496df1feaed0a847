#include "RunProgram.h"

#include "Compute/Text.h"
#include "IO/Scratch.h"

#include <csignal>
#include <cstring>
#include <fstream>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace clreg
{
namespace
{
namespace fs = std::filesystem;

volatile std::sig_atomic_t Child = 0;

std::vector<std::string>
PartsOf(const std::string & text, char separator)
{
  std::istringstream       stream(text);
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream, part, separator);)
  {
    parts.push_back(part);
  }
  return parts;
}

fs::path
FindProgram(const std::string & name)
{
  for (const std::string & folder :
       name.find('/') == std::string::npos ? PartsOf(Environment("PATH"), ':') : std::vector<std::string>{ "" })
  {
    if (fs::path path = fs::path(folder) / name; access(path.c_str(), X_OK) == 0 && !fs::is_directory(path))
    {
      return path;
    }
  }
  throw InputError(name + ": is not a program that can be run, here or on the PATH");
}

// Each plugin declines a program with another ITK, so all can be offered, which also serves scripts.
std::string
PluginFolders(const fs::path & program)
{
  std::vector<std::string> folders = PartsOf(Environment("ITK_AUTOLOAD_PATH"), ':');
  for (const fs::path & beside : { fs::absolute(program), fs::read_symlink("/proc/self/exe") })
  {
    for (const char * libraries : { "../lib", CLREG_BIN_TO_LIB })
    {
      std::error_code missing;
      for (const fs::directory_entry & entry :
           fs::directory_iterator(beside.parent_path() / libraries / "CLRegistration", missing))
      {
        const std::string folder = fs::canonical(entry.path());
        folders.insert(folders.end(), std::count(folders.begin(), folders.end(), folder) == 0 ? 1 : 0, folder);
      }
    }
  }
  return Joined(folders, ":");
}

// The terminal's own signals reach the child without help.
void
PassOn(int request, siginfo_t * sender, void * /*context*/)
{
  if (Child > 0 && sender->si_pid != 0)
  {
    kill(Child, request);
  }
}

int
Await(const fs::path & program, std::vector<std::string> words)
{
  for (const int request : { SIGINT, SIGTERM, SIGHUP, SIGQUIT })
  {
    struct sigaction action = {};
    if (sigaction(request, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) // As under nohup.
    {
      action.sa_sigaction = PassOn;
      action.sa_flags = SA_SIGINFO | SA_RESTART;
      sigaction(request, &action, nullptr);
    }
  }
  std::vector<char *> arguments(words.size() + 1);
  std::transform(words.begin(), words.end(), arguments.begin(), [](std::string & word) { return word.data(); });
  pid_t child = 0;
  if (const int error = posix_spawn(&child, program.c_str(), nullptr, nullptr, arguments.data(), environ))
  {
    throw InputError(words[0] + ": " + std::strerror(error));
  }
  Child = child;
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

// A line of the record has the class, the backend, the device and the reason. A plugin's has only why it declined.
std::vector<std::string>
SummaryOf(const fs::path & record)
{
  std::map<std::string, int> counts;
  std::ifstream              file(record);
  for (std::string line; std::getline(file, line);)
  {
    ++counts[line];
  }
  std::vector<std::string> operations;
  std::vector<std::string> refusals;
  for (const auto & [line, count] : counts)
  {
    std::vector<std::string> parts = PartsOf(line, '\t');
    parts.resize(4);
    if (parts[0] == "plugin")
    {
      refusals.push_back(parts[3]);
      continue;
    }
    const std::string where = parts[1] == NameOf(Backend::ITK) ? " left to stock ITK"
                              : parts[2].empty()               ? " on the CPU"
                                                               : " on " + parts[2];
    operations.push_back(parts[0] + ": " + std::to_string(count) + (count == 1 ? " run" : " runs") + where +
                         (parts[3].empty() ? "" : ", since " + parts[3]));
  }
  const std::string cause = refusals.empty()
                              ? "no plugin was loaded; there must be one for the program's ITK, as shared libraries"
                            : refusals[0].empty() ? "the program made no class that has a drop-in"
                                                  : "no plugin fits: " + Joined(refusals, "; ");
  return operations.empty() ? std::vector{ "nothing was accelerated, since " + cause } : operations;
}
} // namespace

int
RunUnderPlugins(const Context & context, const ExecutionOptions & where, const std::vector<std::string> & words)
{
  if (words.empty())
  {
    throw InputError("name the program to run");
  }
  const fs::path program = FindProgram(words[0]);
  const Scratch  scratch(fs::temp_directory_path());
  const fs::path record = scratch.path / "record";
  for (const auto & [name, value] : std::map<const char *, std::string>{
         { "ITK_AUTOLOAD_PATH", PluginFolders(program) },
         { "CLREG_RECORD", record },
         { "CLREG_BACKEND", where.backend ? NameOf(*where.backend) : "" },
         { "CLREG_DEVICE", where.device },
         { "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS", where.threads ? std::to_string(*where.threads) : "" } })
  {
    if (!value.empty())
    {
      setenv(name, value.c_str(), 1);
    }
  }
  const int status = Await(program, words);
  for (const std::string & line : SummaryOf(record))
  {
    Tell(context.onNote, line);
  }
  return status;
}
} // namespace clreg
