#include "IO/Outputs.h"

#include "Compute/System.h"
#include "IO/Paths.h"
#include "IO/Scratch.h"
#include "clregErrors.h"

#include <cstring>
#include <fstream>

namespace clreg
{
namespace fs = std::filesystem;

void
WriteTogether(const fs::path & folder, const std::function<void(const fs::path &)> & write)
{
  const fs::path target = folder.empty() ? "." : folder;
  try
  {
    const Scratch scratch(NearestExisting(target));
    write(scratch.path);
    scratch.Publish(target);
  }
  catch (const InputError &)
  {
    throw;
  }
  catch (const std::exception & error)
  {
    const auto * system = dynamic_cast<const fs::filesystem_error *>(&error);
    throw std::runtime_error(target.string() +
                             ": cannot write here: " + (system != nullptr ? system->code().message() : error.what()));
  }
}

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
CheckRoomFor(const fs::path & path, std::size_t bytes)
{
  const std::string page(4096, 1);
  std::ofstream     file(path, std::ios::binary);
  for (std::size_t written = 0; file && written < bytes; written += page.size())
  {
    file << page;
  }
  file.close();
  if (!file)
  {
    throw std::runtime_error(std::strerror(errno));
  }
  fs::remove(path);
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
