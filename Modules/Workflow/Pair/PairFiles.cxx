#include "Pair/PairFiles.h"
#include "IO/ElastixFile.h"
#include "IO/ElastixTransform.h"
#include "IO/Paths.h"
#include "IO/Reading.h"
#include "Report/Json.h"
#include "Workflow/RegisterOptions.h"
#include "clregErrors.h"

#include <fstream>
#include <regex>
#include <zlib.h>

namespace clreg
{
namespace fs = std::filesystem;

namespace
{
bool
IsExportName(const std::string & name)
{
  static const std::regex exported(
    R"(TransformParameters(\.\d{1,9})?\.txt|0GenericAffine\.mat|1(Inverse)?Warp\.nii\.gz|)"
    R"((inverse|fnirt|niftyreg)\.nii\.gz|flirt\.mat|transform\.lta|niftyreg\.txt|registration\.dcm)");
  return name.size() < 64 && std::regex_match(name, exported);
}
} // namespace

fs::path
PathIn(const std::string & argument)
{
  std::error_code ignored;
  if (argument.empty() || fs::exists(argument, ignored))
  {
    return argument;
  }
  if (argument.front() == '[')
  {
    return PathOfTransform(argument);
  }
  const fs::path folder = argument.substr(0, argument.rfind('@'));
  return fs::exists(folder, ignored) ? folder : fs::path(argument);
}

std::vector<fs::path>
FilesBehind(const std::string & argument)
{
  std::error_code ignored;
  const fs::path  path = PathIn(argument);
  if (fs::is_directory(path, ignored))
  {
    std::vector<fs::path> files(fs::recursive_directory_iterator(path), {});
    std::sort(files.begin(), files.end());
    return files;
  }
  std::vector<fs::path> files{ path };
  try
  {
    if (HasDataFile(path))
    {
      const std::vector<fs::path> data = ReadImageHeader(path.string()).dataFiles;
      files.insert(files.end(), data.begin(), data.end());
      const fs::path header = FilesOfOutput(path).front(); // Where the data file was named.
      files.insert(files.end(), ExtensionOf(header).rfind(".hdr", 0) == 0 ? 1 : 0, header);
    }
    else if ((ExtensionOf(path) == ".txt" || ExtensionOf(path) == ".toml") && ElastixFile::Recognizes(path.string()))
    {
      const std::vector<std::string> links = ReadElastixTransform(path.string()).files;
      files.assign(links.begin(), links.end());
    }
  }
  catch (const InputError &)
  {
    return { path }; // Reading it will say what is wrong.
  }
  return files;
}

Json
DigestOf(const std::string & argument)
{
  std::uintmax_t bytes = 0;
  uLong          checksum = 0;
  std::string    chunk(std::size_t{ 1 } << 18U, 0);
  for (const fs::path & path : FilesBehind(argument))
  {
    const std::string   name = path.string();
    const FileBeingRead reading(name);
    std::error_code     ignored;
    for (std::ifstream file(fs::is_regular_file(path, ignored) ? path : "", std::ios::binary); file;)
    {
      const std::streamsize count = file.read(chunk.data(), static_cast<std::streamsize>(chunk.size())).gcount();
      checksum = crc32(checksum, reinterpret_cast<const Bytef *>(chunk.data()), count);
      bytes += count;
    }
  }
  const std::string path = PathIn(argument).string();
  return { { "bytes", bytes },
           { "crc32", checksum },
           { "choice", argument.substr(argument.find(path) + path.size()) } };
}

Json
StampOf(const std::string & argument)
{
  std::uintmax_t bytes = 0;
  std::uint64_t  times = 0;
  for (const fs::path & file : FilesBehind(argument))
  {
    if (std::error_code ignored; fs::is_regular_file(file, ignored))
    {
      bytes += fs::file_size(file);
      times +=
        std::chrono::duration_cast<std::chrono::microseconds>(fs::last_write_time(file).time_since_epoch()).count();
    }
  }
  return { { "path", std::regex_replace(argument, std::regex("/\\./"), "/", std::regex_constants::format_first_only) },
           { "bytes", bytes },
           { "time", std::to_string(times) } };
}

bool
IsResultName(const std::string & name)
{
  return name == TransformName || name == WarpedName || name == ReportName || name == PageName || IsExportName(name);
}
} // namespace clreg
