#pragma once

#include "Dicom/DataSet.h"
#include "IO/ImageFile.h"

namespace clreg
{
/** A frame of a file, or one tile of a mosaic. */
struct DicomSlice
{
  const DicomFile * file = nullptr;
  DataSet           frame{}; ///< Its own groups, in an enhanced file.
  Image             header{};
  Index             corner{}; ///< In the file's frames.
  double            slope = 1;
  double            intercept = 0;

  std::array<double, 4>    rank{};     ///< In time: its temporal position, acquisition, instance and frame.
  std::array<double, 2>    echo{};     ///< Its time and number.
  std::vector<std::string> contrast{}; ///< Words that differ between phase and magnitude, say, or between segments.
  double                   repetitionTime = 0;
  std::array<double, 2>    seconds{}; ///< Since midnight, and since the heart's trigger.

  /** Rescaled, and as this type. */
  Image
  CutFrom(const Image & frames, PixelType type) const;
};

/** Throws an InputError that does not name the file. */
std::vector<DicomSlice>
SlicesOf(const DicomFile & file);
} // namespace clreg
