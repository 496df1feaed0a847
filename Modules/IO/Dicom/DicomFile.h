#pragma once

#include "Dicom/DicomStructure.h"
#include "IO/ImageFile.h"

#include <optional>

namespace clreg
{
struct DicomFile
{
  /** Any regular file. One that is no DICOM image has no pixels. */
  explicit DicomFile(std::string file);

  /** Without `channels`, only the header. Throws an InputError that names the file. */
  Image
  Read(std::optional<Channels> channels) const;

  std::string path;
  DicomFacts  facts;
};
} // namespace clreg
