#include "Outputs.h"

#include "Formats.h"
#include "ImageFile.h"
#include "Scratch.h"
#include "clregErrors.h"

#include <algorithm>
#include <cstring>
#include <fstream>

namespace clreg
{
namespace fs = std::filesystem;

namespace
{
fs::path
NearestExisting(const fs::path & path)
{
  fs::path        existing = fs::absolute(path);
  std::error_code ignored;
  while (!fs::exists(existing, ignored))
  {
    existing = existing.parent_path();
  }
  return existing;
}

// An output's data file is named after it.
bool
MayShareData(const fs::path & output, const fs::path & input)
{
  const auto isNamedAlike = [&](const fs::path & file)
  {
    std::error_code ignored;
    return output.stem() == file.stem() &&
           fs::equivalent(fs::absolute(output).parent_path(), fs::absolute(file).parent_path(), ignored);
  };
  if (!HasDataFile(output) || !HasDataFile(input))
  {
    return false;
  }
  const std::vector<fs::path> files = DataFilesOf(input.string());
  return isNamedAlike(input) || std::any_of(files.begin(), files.end(), isNamedAlike);
}
} // namespace

void
CheckOutput(const fs::path & output, const std::vector<std::string> & inputs)
{
  std::error_code error;
  const bool      exists = fs::exists(output, error);
  if (!output.has_filename() || (exists && !fs::is_regular_file(output)))
  {
    throw InputError(output.string() + ": is a folder or a device, not a file");
  }
  for (const std::string & input : inputs)
  {
    if (fs::equivalent(output, input, error) || MayShareData(output, input))
    {
      throw InputError(output.string() + ": is also an input or shares its data file, which would be overwritten");
    }
  }
  if (exists && !std::ofstream(output, std::ios::app))
  {
    throw InputError(output.string() + ": " + std::strerror(errno));
  }
  const fs::path folder = NearestExisting(fs::absolute(output).parent_path());
  try
  {
    const Scratch probe(folder);
  }
  catch (const fs::filesystem_error & refusal)
  {
    throw InputError(folder.string() + ": cannot write here: " + refusal.code().message());
  }
}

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
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO)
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
} // namespace clreg
