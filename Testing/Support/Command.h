#ifndef clregCommand_h
#define clregCommand_h

#include <string>
#include <vector>

namespace clreg::testing
{
struct Outcome
{
  int         status;
  std::string output;
  std::string errors;
};

/** Runs the program that lies beside the test program, or else on the PATH. */
Outcome
RunProgram(const std::string & name, const std::vector<std::string> & arguments);

inline Outcome
RunClreg(const std::vector<std::string> & arguments)
{
  return RunProgram("clreg", arguments);
}

std::string
ContentsOf(const std::string & path);
} // namespace clreg::testing

#endif
