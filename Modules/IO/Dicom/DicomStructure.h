#pragma once

#include <array>
#include <string>
#include <vector>

namespace clreg
{
/** What a walk over a file's elements finds. GDCM fills the pixels of a damaged file with zeros, or aborts, and takes
 * the frames of a file for a regular stack, so it is given only files that this has passed. */
struct DicomFacts
{
  bool isMarked = false; ///< By the usual preamble.
  bool isWalked = false; ///< Big-endian and deflated files are not.
  bool isDamaged = false;
  bool hasPixels = false;

  std::string                seriesUID;
  std::string                seriesNumber;
  std::string                description;
  std::string                instanceUID;
  std::string                position;
  std::string                imageType;
  std::string                echo;
  std::string                repetitionTime;
  std::string                acquisitionTime;
  std::array<std::string, 3> ranks; ///< In time: its temporal position, acquisition and instance.

  std::vector<std::string> framePositions;
  bool                     framesShareRescale = true;
};

DicomFacts
InspectDicom(const std::string & path);
} // namespace clreg
