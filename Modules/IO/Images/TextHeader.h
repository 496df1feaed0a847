#pragma once

#include "Compute/Text.h"

#include <filesystem>
#include <fstream>
#include <functional>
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
    , m_Length(std::filesystem::file_size(path))
  {
  }

  /** Reads on until a line is the last. Keys are kept in lower case, without spaces. */
  template <typename TIsLast>
  void
  ReadFields(const char * separators, TIsLast && isLast)
  {
    for (std::string line; std::getline(m_File, line);)
    {
      const std::size_t mark = line.find_first_of(separators);
      std::string       key = Lowercase(Trimmed(line.substr(0, mark)));
      key.erase(std::remove(key.begin(), key.end(), ' '), key.end());
      fields[key] = Trimmed(line.substr(mark + 1));
      if (isLast(key))
      {
        return;
      }
    }
  }

  /** Nothing unless a whole line follows. */
  std::optional<std::string>
  NextLine()
  {
    std::string line;
    return std::getline(m_File, line).good() ? std::optional(Trimmed(line)) : std::nullopt;
  }

  std::uintmax_t
  End()
  {
    return m_File.good() ? static_cast<std::uintmax_t>(m_File.tellg()) : m_Length;
  }

  std::map<std::string, std::string> fields;

private:
  std::ifstream  m_File;
  std::uintmax_t m_Length;
};

inline TextHeader
NrrdHeaderOf(const std::filesystem::path & path)
{
  TextHeader header(path);
  header.ReadFields(":", std::mem_fn(&std::string::empty));
  return header;
}

inline TextHeader
MetaHeaderOf(const std::filesystem::path & path)
{
  TextHeader header(path);
  header.fields = { { "binarydata", "True" } };
  header.ReadFields("=:", [](const std::string & key) { return key == "elementdatafile"; });
  return header;
}

/** Up to the line that names the pixels' kind. */
inline TextHeader
VtkHeaderOf(const std::filesystem::path & path)
{
  TextHeader header(path);
  header.NextLine();
  header.NextLine(); // A title may say anything.
  header.ReadFields(" \t", [](const std::string & key)
                    { return key == "scalars" || key == "color_scalars" || key == "vectors" || key == "tensors"; });
  return header;
}
} // namespace clreg
