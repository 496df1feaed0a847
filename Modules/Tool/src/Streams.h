#pragma once

// Both declare dup, dup2, isatty, write and close.
#ifdef _WIN32
#  include <io.h>
#else
#  include <unistd.h>
#endif

namespace clreg
{
inline constexpr int OutputStream = 1;
inline constexpr int ErrorStream = 2;
} // namespace clreg
