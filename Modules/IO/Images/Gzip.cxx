#include "Images/Gzip.h"

#include <zlib.h>

#include <fstream>

namespace clreg
{
std::string
StartOf(const std::filesystem::path & path, unsigned int bytes)
{
  std::string start(bytes, 0);
  gzFile      file = gzopen(path.string().c_str(), "rb");
  gzread(file, start.data(), bytes);
  gzclose(file);
  return start;
}

bool
IsGzip(const std::filesystem::path & path, std::uintmax_t offset)
{
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  return file.get() == 0x1F && file.get() == 0x8B;
}
} // namespace clreg
