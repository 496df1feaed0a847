#ifndef clregFuzzedFile_h
#define clregFuzzedFile_h

#include "clregErrors.h"

#include <cstdint>
#include <fstream>
#include <string>
#include <unistd.h>

namespace clreg::testing
{
/** Has `read` take the bytes from a file in the working folder. It may refuse them, with an InputError alone. */
template <typename TRead>
void
ReadOrRefuse(const std::uint8_t * bytes, std::size_t count, TRead && read)
{
  static const std::string path = "input-" + std::to_string(getpid());
  std::ofstream(path, std::ios::binary) << std::string(bytes, bytes + count);
  try
  {
    read(path);
  }
  catch (const InputError &)
  {
    return;
  }
}
} // namespace clreg::testing

#endif
