#pragma once

#include "IO/ImageFile.h"

#include <functional>
#include <map>

// InputErrors name the argument.
namespace clreg
{
/** Whether the argument is a DICOM file, a folder, FOLDER@SERIES or STRUCTURES@REGION. */
bool
NamesDicom(const std::string & argument);

/** Searches the folders inside a folder too. SERIES is a series' number, its UID, or part of its description. Without
 * `channels`, only the header is read. A structure set is drawn on `grid`, if it was contoured on such slices. */
Image
ReadDicom(const std::string & argument, std::optional<Channels> channels, const Image * grid);

/** The series that an image was resampled from, as a new one of the same patient and study. */
class DerivedSeries
{
public:
  /** It shares the reference's frame of reference, if that is DICOM too. */
  DerivedSeries(const std::string & source, const std::string & reference, const Image & header);

  /** A dose is one file. */
  bool
  IsOneFile() const
  {
    return m_Modality == "RTDOSE";
  }

  /** Each file's name and bytes. */
  void
  Encode(const Image & image, const std::function<void(const std::string &, const std::string &)> & take) const;

private:
  std::map<std::uint32_t, std::string> m_Elements;
  bool                                 m_IsImplicit = false;
  std::string                          m_Modality;
};
} // namespace clreg
