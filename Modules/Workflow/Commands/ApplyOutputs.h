#pragma once

#include "Commands/TransformValues.h"
#include "IO/DicomSeries.h"
#include "IO/StructureFile.h"

// What `apply` takes and writes, other than one transform and an image file.
namespace clreg
{
struct ApplyValues : TransformValues
{
  std::optional<PixelKind>       reoriented;
  std::optional<StructureFormat> format;
  bool                           inverts = false;

  /** Whether the output is a .dcm file or a folder. */
  bool
  NamesDicomOutput() const;

  /** The file itself, or the one of that name in the folder. Throws an InputError unless it can be written. A folder
   * must be empty, since the files of an earlier series would be taken for part of this one. */
  std::filesystem::path
  CheckedDicomFile(Context & context, const std::string & inFolder) const;
};

/** One for each volume, if a series' transforms are among those named. Otherwise none. */
std::vector<StoredTransform>
TransformsOfVolumes(Context & context, const ApplyValues & values);

/** With the inverse of the transforms, on the reference's grid, in their place. */
ApplyValues
Inverted(Context & context, ApplyValues values);

/** Does the whole command if it is to write a structure set or a segmentation, and else returns false. */
bool
ApplyToStructures(Context & context, const ApplyValues & values);

/** Whether it is to write a series or a dose. */
bool
WritesDicom(const Context & context, const ApplyValues & values);

/** A derived series, or a dose with the registration object that it refers to. */
class DicomOutput
{
public:
  /** Throws an InputError unless it can be written. `header` is the output's. */
  DicomOutput(Context &           context,
              const ApplyValues & values,
              const Image &       source,
              const Image &       header,
              StoredTransform     transform);

  void
  Save(Context & context, const Image & image) const;

private:
  DerivedSeries         m_Series;
  StoredTransform       m_Transform;
  Image                 m_Moving;
  std::filesystem::path m_File;
  std::filesystem::path m_Registration; // Empty unless one is to be written.
};
} // namespace clreg
