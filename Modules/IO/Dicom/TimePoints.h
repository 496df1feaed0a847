#pragma once

#include "Dicom/Slices.h"

namespace clreg
{
struct TimePoints
{
  std::vector<std::vector<DicomSlice>> volumes;
  double                               step = 1; ///< In seconds.
  std::string                          warning{};
};

/** Several volumes if each position has equally many slices, of one echo, whose numbers tell their order. Otherwise one
 * with them all. */
TimePoints
TimePointsOf(const std::vector<DicomSlice> & slices);
} // namespace clreg
