#pragma once

#include "Dicom/Survey.h"
#include "IO/StructureFile.h"

// A reader's InputErrors do not name the file.
namespace clreg
{
inline constexpr int HighestRoiNumber = 65534;

/** Tissue, in SNOMED, for a segment that nothing more is known of. */
inline const Code UnknownTissue{ "SCT", "85756007", "Tissue" };

StructureFile
ReadStructureSet(const DicomFile & file, const Image * image);

void
WriteStructureSet(const StructureFile & file, const std::filesystem::path & path);

/** Whether its voxels are whole, and its segments described. */
bool
IsSegmentation(const DicomFile & file);

StructureFile
ReadSegmentation(const DicomFile & file, const Image * image);

void
WriteSegmentation(const StructureFile & file, const std::filesystem::path & path);

bool
IsSlicerSegmentation(const std::string & path);

StructureFile
ReadSlicerSegmentation(const std::string & path);

void
WriteSlicerSegmentation(const StructureFile & file, const std::filesystem::path & path, int threads);

/** A structure set or a segmentation, as a label map. Regions that overlap are refused. */
Image
ReadAsLabelMap(const ChosenFiles & chosen, bool needsPixels, const Image * grid);

/** Without its private elements. */
std::shared_ptr<DcmItem>
CopyOfItem(const DataSet & item);

Code
CodeIn(const DataSet & item);
} // namespace clreg
