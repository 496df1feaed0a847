#pragma once

#include <string>

namespace clreg
{
/** A program whose kernels each serve several callers in one launch, as Batched.h describes. A kernel keeps its buffers
 * as parameters, in their order, and takes all else from the table. Its parameters must be spelt out, with no macro.
 * Unless it `takesPadding`, the callers of a launch must have one range. */
std::string
BatchedSource(const std::string & source, bool takesPadding);
} // namespace clreg
