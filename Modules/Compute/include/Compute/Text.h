#pragma once

#include "clregErrors.h"
#include "clregGeometry.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

namespace clreg
{
inline std::string
Lowercase(std::string text)
{
  std::transform(text.begin(), text.end(), text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

inline std::string
Trimmed(const std::string & text, const char * padding = " \t\r")
{
  const std::size_t first = text.find_first_not_of(padding);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(padding) + 1 - first);
}

inline std::string
Joined(const std::vector<std::string> & words, const std::string & separator)
{
  std::string text;
  for (const std::string & word : words)
  {
    text += (&word == words.data() ? "" : separator) + word;
  }
  return text;
}

inline std::string
Figure(double number, int decimals)
{
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << number;
  return text.str();
}

/** Puts the name in front of any InputError that `work` throws. */
template <typename TWork>
auto
Naming(const std::string & name, TWork && work)
{
  try
  {
    return work();
  }
  catch (const InputError & error)
  {
    throw InputError(name + ": " + error.what());
  }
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
