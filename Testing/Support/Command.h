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

/** Runs the clreg that lies beside the test program. */
Outcome
RunClreg(const std::vector<std::string> & arguments);

std::string
ContentsOf(const std::string & path);
} // namespace clreg::testing

#endif
