#pragma once

#include <string>

namespace clreg
{
struct KeyMatch
{
  std::string key;             ///< Empty if no key of elastix's is near.
  bool        isExact = false; ///< But for letter case.
  bool        isHonoured = false;
};

/** The key that a word is, or is a slip for. */
KeyMatch
NearestElastixKey(const std::string & word);
} // namespace clreg
