#include "Outputs.h"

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
} // namespace

void
CheckOutput(const fs::path & output, const std::vector<std::string> & inputs)
{
  std::error_code ignored;
  if (!output.has_filename() || fs::is_directory(output, ignored))
  {
    throw InputError(output.string() + ": is a folder, not a file");
  }
  if (const fs::path parent = NearestExisting(fs::absolute(output).parent_path()); !fs::is_directory(parent))
  {
    throw InputError(parent.string() + ": is a file, not a folder");
  }
  for (const std::string & input : inputs)
  {
    if (fs::equivalent(output, input, ignored))
    {
      throw InputError(output.string() + ": is also an input, and would be overwritten");
    }
  }
}

void
WriteTogether(const fs::path & folder, const std::function<void(const fs::path &)> & write)
{
  const fs::path target = folder.empty() ? "." : folder;
  const fs::path scratch = NearestExisting(target) / (".clreg-" + std::to_string(std::random_device{}()));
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
