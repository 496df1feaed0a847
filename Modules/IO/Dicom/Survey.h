#pragma once

#include "Dicom/DicomFile.h"

namespace clreg
{
inline constexpr std::size_t MostDicomFiles = 100'000;

/** The files that FILE, FOLDER or either with @CHOICE names. */
struct ChosenFiles
{
  /** An InputError does not name the argument. */
  explicit ChosenFiles(const std::string & argument);

  std::vector<DicomFile> files;
  bool                   isFolder = false;
  std::string            region; ///< The choice that follows a file.
  std::string            warning;
};
} // namespace clreg
