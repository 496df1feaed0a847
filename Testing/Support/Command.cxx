#include "Command.h"

#include "BackendTest.h"

#include <fcntl.h>
#include <fstream>
#include <spawn.h>
#include <sys/wait.h>

namespace clreg::testing
{
std::string
ContentsOf(const std::string & path)
{
  std::ifstream file(path, std::ios::binary);
  return { std::istreambuf_iterator<char>(file), {} };
}

std::string
ProgramNamed(const std::string & name)
{
  const std::string beside = std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
  return std::filesystem::exists(beside) ? beside : name;
}

Outcome
RunClregWithin(const std::string & limit, std::vector<std::string> arguments)
{
  arguments.insert(arguments.begin(), { limit, ProgramNamed("clreg") });
  return RunProgram("prlimit", arguments);
}

Outcome
RunProgram(const std::string &              name,
           const std::vector<std::string> & arguments,
           const std::function<void(int)> & meanwhile)
{
  std::string              program = ProgramNamed(name);
  std::vector<std::string> copies = arguments;
  std::vector<char *>      argv{ program.data() };
  std::transform(copies.begin(), copies.end(), std::back_inserter(argv),
                 [](std::string & argument) { return argument.data(); });
  argv.push_back(nullptr);

  const ScratchFolder        folder;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (folder / "output").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (folder / "errors").c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t      child = 0;
  int        status = 0;
  const bool hasStarted = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  if (!hasStarted)
  {
    return { 127, {}, name + " was not found" };
  }
  if (meanwhile)
  {
    meanwhile(child);
  }
  waitpid(child, &status, 0);
  return { WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), ContentsOf(folder / "output"),
           ContentsOf(folder / "errors") };
}
} // namespace clreg::testing
