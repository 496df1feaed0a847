#ifndef clregCommand_h
#define clregCommand_h

#include <functional>
#include <string>
#include <vector>

namespace clreg::testing
{
struct Outcome
{
  int         status; ///< As a shell gives it.
  std::string output;
  std::string errors;
};

/** The program that lies beside the test program, or else its name, for the PATH. */
std::string
ProgramNamed(const std::string & name);

/** `meanwhile` gets the process's number. */
Outcome
RunProgram(const std::string &              name,
           const std::vector<std::string> & arguments,
           const std::function<void(int)> & meanwhile = {});

/** Under a limit as prlimit takes it, such as --fsize=1000. */
Outcome
RunClregWithin(const std::string & limit, std::vector<std::string> arguments);

inline Outcome
RunClreg(const std::vector<std::string> & arguments)
{
  return RunProgram("clreg", arguments);
}

std::string
ContentsOf(const std::string & path);
} // namespace clreg::testing

#endif
