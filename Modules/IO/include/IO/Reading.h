#pragma once

#include "IO/Paths.h"
#include "IO/Scratch.h"

#include <optional>
#include <string>

namespace clreg
{
/** ITK knows only lower-case extensions, so another file gets a link in a folder of its own. */
class ReadableName
{
public:
  /** Throws an InputError unless the file can be opened. */
  explicit ReadableName(const std::string & path);

  std::string
  Get() const
  {
    return m_Name.string();
  }

private:
  std::filesystem::path  m_Name;
  std::optional<Scratch> m_Folder;
};

/** The environment variable in which a process hands on the files that crashed it, each between two line ends. */
inline constexpr const char * CrashedReads = "CLREG_CRASHED_READS";
inline constexpr const char * CrashedItsReader =
  ": is damaged or breaks its format's rules, which made its reader fail";

/** Some formats' libraries abort or crash on a damaged file. While this exists, a signal handler can name it. */
class FileBeingRead
{
public:
  /** Throws an InputError for a file that CrashedReads lists. */
  explicit FileBeingRead(const std::string & path);
  FileBeingRead(const FileBeingRead &) = delete;
  FileBeingRead &
  operator=(const FileBeingRead &) = delete;
  ~FileBeingRead();

  /** Empty if there is none. */
  static std::string_view
  OnThisThread();

private:
  std::string_view m_Outer;
};
} // namespace clreg
