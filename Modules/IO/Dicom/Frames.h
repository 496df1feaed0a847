#pragma once

#include "Dicom/DataSet.h"
#include "IO/ImageFile.h"

// InputErrors do not name the file.
namespace clreg
{
/** The size and type of a file's frames, one after another along z, with no place. */
Image
FramesHeaderOf(const DicomFile & file);

/** With their values, before any rescaling. Colours of every kind come as RGB. */
Image
FramesOf(const DicomFile & file);

/** Fills `frames` from the fragments of a JPEG 2000 stream, which DCMTK does not decode. */
void
DecodeJpeg2000(const std::vector<std::string> & fragments, const Image & frames);
} // namespace clreg
