#ifndef clregProgramCache_h
#define clregProgramCache_h

#include "Kernel.h"

#include <CL/opencl.hpp>

namespace clreg
{
/** Loads the program from the disk cache, or compiles and stores it. A cache that cannot be used only costs time. */
cl::Program
BuildProgram(const cl::Context & context,
             const cl::Device &  device,
             const Program &     program,
             const std::string & options);
} // namespace clreg

#endif
