#include "Batch/BatchedSource.h"

#include "Compute/Text.h"

#include <algorithm>
#include <sstream>

namespace clreg
{
// What replaces a kernel's head is one line, since the kernel may stand in a macro.
std::string
BatchedSource(const std::string & source, bool takesPadding)
{
  std::string batched = "#define CLREG_BATCHED\n";
  std::size_t copied = 0;
  for (std::size_t at = source.find("__kernel void"); at != std::string::npos;
       at = source.find("__kernel void", copied))
  {
    const std::size_t first = source.find('(', at) + 1;
    std::string       list = source.substr(first, source.find(')', first) - first);
    std::replace_if(
      list.begin(), list.end(), [](char letter) { return letter == '\\' || letter == '\n'; }, ' ');
    std::istringstream parameters(list);
    std::string        takes;
    batched.append(source, copied, first - copied);
    for (std::string parameter; std::getline(parameters, parameter, ',');)
    {
      parameter = Trimmed(parameter);
      const std::size_t name = parameter.find_last_of(" *") + 1;
      const bool        isBuffer = parameter.find('*') != std::string::npos;
      batched += isBuffer ? parameter + ", " : "";
      takes += isBuffer ? "CLREG_TAKE_BUFFER(" : "CLREG_TAKE_VALUE(";
      takes.append(parameter, 0, isBuffer ? parameter.find('*') + 1 : name).append(", ").append(parameter, name) +=
        ") ";
    }
    batched.append("CLREG_BATCH_PARAMETERS) { CLREG_FIND_ROW ").append(takes);
    batched += takesPadding ? "CLREG_KEEP_TO_RANGE" : "(void)batchRange;";
    copied = source.find('{', first) + 1;
  }
  return batched.append(source, copied);
}
} // namespace clreg
