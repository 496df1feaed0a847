#include "Pair/PairFiles.h"
#include "IO/ElastixFile.h"
#include "IO/ElastixTransform.h"
#include "IO/Paths.h"
#include "Report/Json.h"
#include "Workflow/RegisterOptions.h"
#include "clregErrors.h"

#include <fstream>
#include <regex>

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
    R"((inverse|fnirt|niftyreg)\.nii\.gz|flirt\.mat|transform\.lta|niftyreg\.txt)");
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
    return { fs::recursive_directory_iterator(path), {} };
  }
  std::vector<fs::path> files{ path };
  try
  {
    if (HasDataFile(path))
    {
      const std::vector<fs::path> data = DataFilesOf(path.string());
      files.insert(files.end(), data.begin(), data.end());
      files.push_back(fs::path(path).replace_extension(".hdr")); // Where the data file was named.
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
  return { { "path", argument }, { "bytes", bytes }, { "time", std::to_string(times) } };
}

bool
IsResultName(const std::string & name)
{
  return name == TransformName || name == WarpedName || name == ReportName || name == PageName || IsExportName(name);
}

std::vector<std::string>
EarlierExports(const fs::path & report)
{
  const auto               earlier = Json::parse(std::ifstream(report), nullptr, false);
  std::vector<std::string> names;
  for (const auto & name : earlier.contains("exported") ? earlier["exported"] : Json::array())
  {
    if (name.is_string() && IsExportName(name))
    {
      names.push_back(name);
    }
  }
  return names;
}
} // namespace clreg
