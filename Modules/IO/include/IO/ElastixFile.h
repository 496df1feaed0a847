#pragma once

#include <iosfwd>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace clreg
{
/** The "(Key value...)" entries of a parameter or transform file, or those of a .toml one. Keys and choices match in
 * any letter case. Failures are InputErrors that name the file. */
class ElastixFile
{
public:
  explicit ElastixFile(const std::string & path);
  ElastixFile(std::istream & text, std::string name);

  /** Whether a file's first entry is in this form. */
  static bool
  Recognizes(const std::string & path);

  /** Empty if the key is missing. */
  const std::vector<std::string> &
  Words(const std::string & key) const;

  /** The first value, in lower case. */
  std::string
  Choice(const std::string & key, const std::string & byDefault = {}) const;

  bool
  Flag(const std::string & key, bool byDefault) const;

  std::vector<double>
  Numbers(const std::string & key) const;

  /** The key must be there, with exactly this many. */
  std::vector<double>
  Numbers(const std::string & key, std::size_t count) const;

  /** The last value, which is the finest level's. */
  std::optional<double>
  Number(const std::string & key) const;

  int
  Integer(const std::string & key, int byDefault, int lowest, int highest) const;

  /** Those that no call above has asked for, as they are spelt. */
  std::vector<std::string>
  UnreadKeys() const;

  [[noreturn]] void
  Refuse(const std::string & cause) const;

  /** Quotes the key with its values. */
  [[noreturn]] void
  Refuse(const std::string & key, const std::string & cause) const;

private:
  struct Entry
  {
    std::string              key;
    std::vector<std::string> words;
  };

  void
  Parse(std::istream & text);

  void
  ParseToml(std::istream & text);

  std::string                   m_Name;
  std::map<std::string, Entry>  m_Entries; // By the key in lower case.
  mutable std::set<std::string> m_Read;
};
} // namespace clreg
