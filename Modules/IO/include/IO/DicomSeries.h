#pragma once

#include "IO/ImageFile.h"
#include "clregChain.h"

#include <memory>

namespace clreg
{
/** Whether the argument is a DICOM file or a folder, with or without an @CHOICE. */
bool
NamesDicom(const std::string & argument);

/** Searches the folders inside a folder too. A structure set is drawn on `grid`, if it was contoured on such slices. An
 * InputError does not name the argument. */
Image
ReadDicom(const std::string & argument, bool needsPixels, const Image * grid);

/** The series that an image was resampled from, as a new one of the same patient. */
class DerivedSeries
{
public:
  /** Throws an InputError unless DICOM can hold such an image, whose frame of reference it then shares. */
  DerivedSeries(const std::string & source, const Image & header);

  /** A dose is one file. */
  bool
  IsOneFile() const;

  /** The grid with a new frame of reference and the source's study, unless it has its own. */
  Image
  InDicomSpace(Image grid) const;

  /** An image in such a space, as numbered files in the folder. A dose goes under `doseName`, joins the space's study,
   * and refers to the objects that hold the transform. */
  void
  Write(const Image &                       image,
        const Chain &                       toSource,
        const std::vector<DicomReference> & registrations,
        const std::filesystem::path &       folder,
        const std::string &                 doseName) const;

private:
  struct Source;
  std::shared_ptr<const Source> m_Source;
};
} // namespace clreg
