#pragma once

#include "Report/Json.h"
#include "Workflow/Context.h"
#include "Workflow/Outputs.h"

#include <set>

namespace clreg
{
/** The one owner of a command's folder of results. A report lists the files that were written with it, and their sizes.
 * Those are the command's own to replace or remove, and no others are, unless the user allows it. */
class OutputFolder
{
public:
  /** `command` is "register", "batch" for one of its pairs, "cohort" for its summary, or any other command's name. */
  OutputFolder(const Context & context, std::filesystem::path folder, std::string command);

  /** Throws an InputError unless files of these names can be written or removed, as can the command's earlier ones. */
  void
  Claim(std::vector<std::string> names);

  /** Replaces all that was claimed, whole or not at all. Any `report` gets the list of files, and is written too. */
  void
  Publish(const ScratchWriter & write, Json * report);

  /** Removes the command's own files. */
  void
  Clear() const;

  /** Whether a report of this command is there. */
  bool
  HasReport() const
  {
    return m_HasReport;
  }

private:
  void
  TakeOwnFiles(const std::filesystem::path & reportFile);

  const Context &       m_Context;
  std::filesystem::path m_Folder;
  std::string           m_Command;
  std::set<std::string> m_Own;
  std::set<std::string> m_Claimed;
  bool                  m_HasReport = false;
};

/** Of a group's member, within its folder. */
std::string
TransformFileOf(std::size_t member);
} // namespace clreg
