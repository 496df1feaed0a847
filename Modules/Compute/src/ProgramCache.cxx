#include "ProgramCache.h"

#include "Compute/Text.h"

#include <filesystem>
#include <fstream>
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
OwnedProgram
Load(const fs::path & path, cl_context context, cl_device_id device, const std::string & options)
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
  const std::size_t size = binary.size();
  const auto *      bytes = reinterpret_cast<const unsigned char *>(binary.data());
  OwnedProgram      program(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr));
  if (program && clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr) != CL_SUCCESS)
  {
    program.reset();
  }
  return program;
}

void
Store(const fs::path & path, cl_program program)
{
  std::string binary(CLREG_ASK(std::size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char *      bytes = binary.data();
  CLREG_CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof(bytes), static_cast<void *>(&bytes), nullptr);
  const fs::path  temporary = path.string() + "." + std::to_string(std::random_device{}());
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  std::ofstream(temporary, std::ios::binary) << Digest(binary) << '\n' << binary;
  fs::rename(temporary, path, ignored);
  fs::remove(temporary, ignored);
}
} // namespace

fs::path
CacheFile(const std::string & name, const std::string & key, const std::string & suffix)
{
  const fs::path folder = CacheFolder();
  return folder.empty() ? folder : folder / (name + "-" + Digest(key) + suffix);
}

OwnedProgram
BuildProgram(cl_context context, cl_device_id device, const Program & program, const std::string & options)
{
  const std::string allOptions = "-cl-std=CL1.2 -w " + options;
  const std::string key = AskDevice(device, CL_DEVICE_NAME) + '\n' + AskDevice(device, CL_DEVICE_VERSION) + '\n' +
                          AskDevice(device, CL_DRIVER_VERSION) + '\n' + allOptions + '\n' + program.source;
  const fs::path path = CacheFile(program.name, key, ".bin");
  if (OwnedProgram cached = path.empty() ? nullptr : Load(path, context, device, allOptions))
  {
    return cached;
  }

  const char * source = program.source;
  OwnedProgram built(CLREG_CREATE(clCreateProgramWithSource, context, 1, &source, nullptr));
  const cl_int status = clBuildProgram(built.get(), 1, &device, allOptions.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE)
  {
    auto log = CLREG_ASK(std::string, clGetProgramBuildInfo, built.get(), device, CL_PROGRAM_BUILD_LOG);
    std::replace(log.begin(), log.end(), '\n', ' ');
    throw DeviceError("the program " + std::string(program.name) + " did not compile: " + log);
  }
  Check(status, "clBuildProgram");
  if (!path.empty())
  {
    Store(path, built.get());
  }
  return built;
}
} // namespace clreg
