#pragma once

#include <string>

namespace clreg
{
/** ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS or a scheduler's NSLOTS, as in ITK, or else all that the machine has. */
int
DefaultThreads();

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
