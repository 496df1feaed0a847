#pragma once

#include "Dicom/DicomStructure.h"
#include "IO/ImageFile.h"

namespace clreg
{
// InputErrors name the file.
struct DicomFile
{
  /** Any regular file. One that is no DICOM image has no pixels. */
  explicit DicomFile(std::string file);

  /** As GDCM reads it, with its one rescaling. */
  Image
  Read(bool needsPixels) const;

  /** All frames as they are stored, with no rescaling and no place. */
  Image
  ReadStoredValues() const;

  void
  CheckIsWhole() const;

  bool
  IsStructureSet() const
  {
    return !facts.hasPixels && facts.data.Text(tag::Modality) == "RTSTRUCT";
  }

  std::string path;
  DicomFacts  facts;
};

/** 0 if it is not given. */
double
SliceStepOf(const DataSet & data);

/** From a position, two directions and a pixel spacing, as DICOM gives them. Nothing if one is missing. */
std::optional<AffineMap>
PlaneOf(const std::vector<double> & position,
        const std::vector<double> & axes,
        const std::vector<double> & spacing,
        double                      thickness);
} // namespace clreg
