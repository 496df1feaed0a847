#pragma once

#include "Dicom/Slices.h"

namespace clreg
{
/** The tiles of a Siemens mosaic, whose one frame is `whole`. */
std::vector<DicomSlice>
MosaicTiles(const DicomSlice & whole);
} // namespace clreg
