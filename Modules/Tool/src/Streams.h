#pragma once

// Both declare isatty and write.
#ifdef _WIN32
#  include <io.h>
#else
#  include <unistd.h>
#endif

namespace clreg
{
inline constexpr int ErrorStream = 2;
} // namespace clreg
