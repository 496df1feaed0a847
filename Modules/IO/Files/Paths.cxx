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
  return extension == ".hdr" || extension == ".img" || extension == ".img.gz" || extension == ".mhd" ||
         extension == ".nhdr";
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
