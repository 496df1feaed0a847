#include "IO/Outputs.h"

#include "Compute/System.h"

#include <cstring>
#include <fstream>

namespace clreg
{
namespace fs = std::filesystem;

void
WatchingTheDisk(const std::function<void()> & write)
{
  const auto check = []
  {
    if (IsDiskFailure(errno))
    {
      throw std::runtime_error(std::strerror(errno));
    }
  };
  errno = 0;
  try
  {
    write();
  }
  catch (...)
  {
    check();
    throw;
  }
  check();
}

void
WriteText(const fs::path & path, const std::string & text)
{
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
  {
    throw std::runtime_error(std::strerror(errno));
  }
}

void
AppendBytes(const fs::path & path, std::string_view bytes)
{
  if (!(std::ofstream(path, std::ios::binary | std::ios::app) << bytes << std::flush))
  {
    throw std::runtime_error(std::strerror(errno));
  }
}
} // namespace clreg
