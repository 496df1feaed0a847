#include "ProgramCache.h"

#include "Text.h"
#include "clregErrors.h"

#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <sstream>

namespace clreg
{
namespace
{
namespace fs = std::filesystem;

std::string
Digest(std::string_view bytes)
{
  return std::to_string(std::hash<std::string_view>{}(bytes));
}

fs::path
CacheFolder()
{
  for (const auto & [variable, below] : { std::pair{ "CLREG_CACHE_DIR", "" },
                                          { "XDG_CACHE_HOME", "clreg" },
                                          { "LOCALAPPDATA", "clreg" },
                                          { "HOME", ".cache/clreg" } })
  {
    if (const std::string root = Environment(variable); !root.empty())
    {
      return fs::path(root) / below;
    }
  }
  return {};
}

// A file is the binary's digest on one line, then the binary. Drivers may crash on a damaged one.
std::optional<cl::Program>
Load(const fs::path & path, const cl::Context & context, const cl::Device & device, const std::string & options)
{
  std::ifstream file(path, std::ios::binary);
  std::string   digest;
  std::getline(file, digest);
  std::ostringstream rest;
  rest << file.rdbuf();
  const std::string binary = rest.str();
  if (digest != Digest(binary))
  {
    return {};
  }
  try
  {
    cl::Program program(context, { device }, { std::vector<unsigned char>(binary.begin(), binary.end()) });
    program.build(options.c_str());
    return program;
  }
  catch (const cl::Error &)
  {
    return {};
  }
}

void
Store(const fs::path & path, const cl::Program & program)
{
  const std::vector<unsigned char> bytes = program.getInfo<CL_PROGRAM_BINARIES>().front();
  const std::string                binary(bytes.begin(), bytes.end());
  const fs::path                   temporary = path.string() + "." + std::to_string(std::random_device{}());
  std::error_code                  ignored;
  fs::create_directories(path.parent_path(), ignored);
  std::ofstream(temporary, std::ios::binary) << Digest(binary) << '\n' << binary;
  fs::rename(temporary, path, ignored);
  fs::remove(temporary, ignored);
}
} // namespace

cl::Program
BuildProgram(const cl::Context & context,
             const cl::Device &  device,
             const Program &     program,
             const std::string & options)
{
  const std::string allOptions = "-cl-std=CL1.2 -w " + options;
  const std::string key = device.getInfo<CL_DEVICE_NAME>() + '\n' + device.getInfo<CL_DEVICE_VERSION>() + '\n' +
                          device.getInfo<CL_DRIVER_VERSION>() + '\n' + allOptions + '\n' + program.source;
  const fs::path folder = CacheFolder();
  const fs::path path = folder / (std::string(program.name) + "-" + Digest(key) + ".bin");
  if (auto cached = folder.empty() ? std::nullopt : Load(path, context, device, allOptions))
  {
    return *cached;
  }

  cl::Program built(context, program.source);
  try
  {
    built.build(allOptions.c_str());
  }
  catch (const cl::BuildError &)
  {
    std::string log = built.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
    std::replace(log.begin(), log.end(), '\n', ' ');
    throw DeviceError("the program " + std::string(program.name) + " did not compile: " + log);
  }
  if (!folder.empty())
  {
    Store(path, built);
  }
  return built;
}
} // namespace clreg
