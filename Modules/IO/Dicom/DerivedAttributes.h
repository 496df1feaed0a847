#pragma once

#include "Dicom/Slices.h"

namespace clreg
{
/** What a volume's slices say that is still true once they are resampled, as a classic image's attributes. `turn`
 * takes a direction of theirs to the new image's. */
std::unique_ptr<DcmDataset>
AttributesOutliving(const std::vector<DicomSlice> & volume, const AffineMap & turn);
} // namespace clreg
