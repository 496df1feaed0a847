#ifndef clregText_h
#define clregText_h

#include "clregGeometry.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string>

namespace clreg
{
inline std::string
Lowercase(std::string text)
{
  std::transform(text.begin(), text.end(), text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

/** Empty if unset. */
inline std::string
Environment(const char * name)
{
  const char * value = std::getenv(name);
  return value != nullptr ? value : "";
}

inline std::string
SizeText(const Index & size)
{
  return std::to_string(size[0]) + "x" + std::to_string(size[1]) + (size[2] == 1 ? "" : "x" + std::to_string(size[2]));
}
} // namespace clreg

#endif
