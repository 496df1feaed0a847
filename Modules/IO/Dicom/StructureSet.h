#pragma once

#include "Dicom/DicomFile.h"

namespace clreg
{
/** A voxel gets the number of the smallest region that holds its centre. `choice` is a region's name or number, or
 * empty for all. Unless the contours are parallel to the slices of `grid`, the labels get a fine grid of their own. */
Image
LabelsOf(const DicomFile & file, const std::string & choice, const Image * grid);
} // namespace clreg
