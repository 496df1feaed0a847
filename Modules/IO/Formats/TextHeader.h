#pragma once

#include "Compute/Text.h"
#include "IO/NumberTable.h"

#include <filesystem>
#include <fstream>
#include <map>
#include <optional>

namespace clreg
{
/** The lines of text before a file's pixels. */
class TextHeader
{
public:
  explicit TextHeader(const std::filesystem::path & path)
    : m_File(path, std::ios::binary)
  {
  }

  /** Reads on through the line with one of the last keys, and returns that. Keys are kept in lower case. */
  std::string
  ReadFields(const char * separators, const std::vector<std::string> & lastKeys)
  {
    while (const std::optional<std::string> line = NextLine())
    {
      const std::size_t mark = line->find_first_of(separators);
      std::string       key = Lowercase(Trimmed(line->substr(0, mark)));
      fields[key] = Trimmed(line->substr(mark + 1));
      if (std::count(lastKeys.begin(), lastKeys.end(), key) > 0)
      {
        return key;
      }
    }
    throw InputError("is cut short or damaged: its header does not end");
  }

  /** Those of the first of these keys that is there, or else `usual`, which says how many are needed. */
  std::vector<double>
  Numbers(const std::vector<std::string> & keys, std::vector<double> usual) const
  {
    const auto key =
      std::find_if(keys.begin(), keys.end(), [&](const std::string & one) { return fields.count(Lowercase(one)) > 0; });
    std::istringstream text(key != keys.end() ? fields.at(Lowercase(*key)) : "");
    for (std::size_t n = 0; key != keys.end() && n < usual.size(); ++n)
    {
      std::string word;
      text >> word;
      const std::optional<double> number = NumberIn(word);
      usual[n] =
        number
          ? *number
          : throw InputError("its " + *key + " cannot be read as " + std::to_string(usual.size()) + " finite numbers");
    }
    return usual;
  }

  std::optional<std::string>
  NextLine()
  {
    std::string line;
    return std::getline(m_File, line) ? std::optional(Trimmed(line)) : std::nullopt;
  }

  /** Beyond any file if the text has run out. */
  std::uintmax_t
  End()
  {
    return static_cast<std::uintmax_t>(m_File.tellg());
  }

  std::map<std::string, std::string> fields;

private:
  std::ifstream m_File;
};

/** A size or count from a header, which CheckGrid can then judge. */
inline std::int64_t
CountIn(double number)
{
  return static_cast<std::int64_t>(std::clamp(number, 0.0, 2e9));
}
} // namespace clreg
