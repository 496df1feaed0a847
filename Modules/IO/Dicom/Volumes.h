#pragma once

#include "Dicom/Slices.h"
#include "Dicom/Survey.h"

#include <functional>

namespace clreg
{
/** The slices of the chosen contrast. Where each position has equally many, they are a series in time. */
struct DicomVolumes
{
  /** An InputError names the file that it is about, if there are several. */
  explicit DicomVolumes(const ChosenFiles & chosen);

  std::vector<std::vector<DicomSlice>> volumes;  ///< Each has its slices' positions in the same order.
  double                               step = 1; ///< In seconds.
  std::string                          warning;
};

/** Runs `work`, and blames the file for its InputError or for a crash. */
void
ReadingDicom(const ChosenFiles & chosen, const DicomFile & file, const std::function<void()> & work);
} // namespace clreg
