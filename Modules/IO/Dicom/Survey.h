#pragma once

#include "Dicom/DataSet.h"

namespace clreg
{
inline constexpr std::size_t MostDicomFiles = 100'000;

/** The files that FILE, FOLDER or either with @CHOICE names. */
struct ChosenFiles
{
  /** An InputError does not name the argument. */
  explicit ChosenFiles(const std::string & argument);

  std::vector<DicomFile> files;
  std::string            part;   ///< What is left of the choice: a region, an echo or the like.
  std::string            prefix; ///< What a choice of a part must start with.
};

/** The sound DICOM files that lie beside this one. */
std::vector<DicomFile>
FilesBeside(const std::string & path);
} // namespace clreg
