#pragma once

#include "Compute/Kernel.h"
#include "OpenCL.h"

#include <filesystem>

namespace clreg
{
/** Where to keep what holds for this key. Empty if there is no cache. */
std::filesystem::path
CacheFile(const std::string & name, const std::string & key, const std::string & suffix);

/** Loads the program from the disk cache, or compiles and stores it. A cache that cannot be used only costs time. */
OwnedProgram
BuildProgram(cl_context context, cl_device_id device, const Program & program, const std::string & options);
} // namespace clreg
