#pragma once

#include "Dicom/DicomFile.h"

namespace clreg
{
struct TimePoints
{
  std::vector<std::vector<DicomFile>> volumes;
  double                              step = 1; ///< In seconds.
};

/** Several volumes if each position has equally many slices, of one echo, whose numbers tell their order. Otherwise one
 * with all the files. */
TimePoints
TimePointsOf(const std::vector<DicomFile> & files);
} // namespace clreg
