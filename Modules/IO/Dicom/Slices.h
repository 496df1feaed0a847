#pragma once

#include "Dicom/DicomFile.h"

namespace clreg
{
/** A plain file's image, one frame of many, or one tile of a mosaic. Frames that have no positions stay together. */
struct DicomSlice
{
  enum class Part
  {
    Whole,
    Frame,
    Tile
  };

  const DicomFile * file = nullptr;
  Part              part = Part::Whole;
  Image             header{};
  Index             corner{}; ///< In the file's pixels.
  double            slope = 1;
  double            intercept = 0;
  bool              isPlaced = true;

  std::array<double, 4> rank{};     ///< In time: its temporal position, acquisition, instance and frame.
  std::string           contrast{}; ///< Differs between echoes, phase and magnitude, and segments.
  double                repetitionTime = 0;
  std::array<double, 2> seconds{}; ///< Since midnight, and since the heart's trigger.

  /** What CutFrom needs, which is the same for all of a file's slices. */
  Image
  ReadFile() const;

  Image
  CutFrom(const Image & pixels) const;
};

/** Throws an InputError that names the file. */
std::vector<DicomSlice>
SlicesOf(const DicomFile & file);
} // namespace clreg
