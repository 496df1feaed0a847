#include "IO/Paths.h"

#include "Compute/Text.h"
#include "clregErrors.h"

#include <cstring>
#include <fstream>

namespace clreg
{
namespace fs = std::filesystem;

void
CheckReadable(const std::string & path)
{
  if (!std::ifstream(path))
  {
    throw InputError(path + ": " + std::strerror(errno));
  }
  if (std::filesystem::is_directory(path))
  {
    throw InputError(path + ": is a folder, not a file");
  }
}

std::string
ContentsWithin(const std::string & path, std::uintmax_t megabytes, const std::string & kind)
{
  CheckReadable(path);
  std::ifstream file(path, std::ios::binary);
  std::string   contents;
  std::string   chunk(std::size_t{ 1 } << 16U, 0);
  // A pipe has no size to ask for.
  const std::uintmax_t size = fs::is_regular_file(path) ? fs::file_size(path) : 0;
  do
  {
    if (std::max<std::uintmax_t>(size, contents.size()) > megabytes << 20U)
    {
      throw InputError(path + ": is larger than " + std::to_string(megabytes) + " MB, the limit for " + kind);
    }
    contents.append(chunk, 0, file.read(chunk.data(), static_cast<std::streamsize>(chunk.size())).gcount());
  } while (file);
  return contents;
}

std::string
ExtensionOf(const fs::path & path)
{
  const std::string last = Lowercase(path.extension().string());
  return last == ".gz" ? Lowercase(path.stem().extension().string()) + last : last;
}

fs::path
WithLowerCaseExtension(const fs::path & path)
{
  const std::string name = path.string();
  return name.substr(0, name.size() - ExtensionOf(path).size()) + ExtensionOf(path);
}

bool
HasDataFile(const fs::path & path)
{
  const std::string extension = ExtensionOf(path);
  return extension == ".hdr" || extension == ".hdr.gz" || extension == ".img" || extension == ".img.gz" ||
         extension == ".mhd" || extension == ".nhdr";
}

std::vector<fs::path>
FilesOfOutput(const fs::path & path)
{
  const std::string extension = ExtensionOf(path);
  const std::string stem = path.string().substr(0, path.string().size() - extension.size());
  const std::string packed = extension.size() > 5 ? ".gz" : "";
  return !HasDataFile(path) ? std::vector{ path }
         : extension == ".mhd" || extension == ".nhdr"
           ? std::vector<fs::path>{ path, stem + ".raw" }
           : std::vector<fs::path>{ stem + ".hdr" + packed, stem + ".img" + packed };
}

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
} // namespace clreg
