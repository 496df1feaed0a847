#pragma once

#include "Dicom/DataSet.h"
#include "IO/ImageFile.h"

namespace clreg
{
/** A voxel gets the number of the region that holds its centre, and regions that overlap are refused. `choice` is a
 * region's name or number, or empty for all. Unless the contours are parallel to the slices of `grid`, the labels get a
 * fine grid of their own. */
Image
LabelsOf(const DicomFile & file, const std::string & choice, const Image * grid);
} // namespace clreg
