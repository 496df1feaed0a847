#include "IO/Outputs.h"

#include "IO/ImageFile.h"
#include "IO/Paths.h"
#include "IO/Scratch.h"
#include "clregErrors.h"

#include <algorithm>
#include <cstring>
#include <fstream>

namespace clreg
{
namespace fs = std::filesystem;

namespace
{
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
} // namespace clreg
