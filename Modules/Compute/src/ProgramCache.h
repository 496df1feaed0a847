#ifndef clregProgramCache_h
#define clregProgramCache_h

#include "Compute/Kernel.h"
#include "OpenCL.h"

namespace clreg
{
/** Loads the program from the disk cache, or compiles and stores it. A cache that cannot be used only costs time. */
OwnedProgram
BuildProgram(cl_context context, cl_device_id device, const Program & program, const std::string & options);
} // namespace clreg

#endif
