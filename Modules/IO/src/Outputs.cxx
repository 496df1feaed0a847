#include "Outputs.h"

#include "Formats.h"
#include "clregErrors.h"

#include <cstring>
#include <fstream>
#include <random>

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

fs::path
ScratchIn(const fs::path & folder)
{
  return NearestExisting(folder) / (".clreg-" + std::to_string(std::random_device{}()));
}

// Two headers with one stem may have the same data file.
bool
MayShareData(const fs::path & a, const fs::path & b)
{
  std::error_code ignored;
  return HasDataFile(a) && HasDataFile(b) && a.stem() == b.stem() &&
         fs::equivalent(fs::absolute(a).parent_path(), fs::absolute(b).parent_path(), ignored);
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
  const fs::path probe = ScratchIn(fs::absolute(output).parent_path());
  if (!fs::create_directory(probe, error))
  {
    throw InputError(probe.parent_path().string() + ": cannot write here: " + error.message());
  }
  fs::remove(probe);
}

void
WriteTogether(const fs::path & folder, const std::function<void(const fs::path &)> & write)
{
  const fs::path target = folder.empty() ? "." : folder;
  const fs::path scratch = ScratchIn(target);
  try
  {
    fs::create_directory(scratch);
    write(scratch);
    fs::create_directories(target);
    for (const fs::path & file : std::vector<fs::path>(fs::directory_iterator(scratch), {}))
    {
      fs::rename(file, target / file.filename());
    }
    fs::remove(scratch);
  }
  catch (const std::exception & error)
  {
    std::error_code ignored;
    fs::remove_all(scratch, ignored);
    const auto * system = dynamic_cast<const fs::filesystem_error *>(&error);
    throw std::runtime_error(target.string() +
                             ": cannot write here: " + (system != nullptr ? system->code().message() : error.what()));
  }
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
