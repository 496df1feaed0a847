#pragma once

#include "IO/ImageFile.h"
#include "clregStructures.h"

class DcmItem;

// Files of named regions that may overlap. InputErrors name the file.
namespace clreg
{
enum class StructureFormat
{
  StructureSet, ///< DICOM's RTSTRUCT, which has contours. The others have voxels.
  Segmentation, ///< DICOM's SEG.
  Slicer,       ///< 3D Slicer's .seg.nrrd.
  LabelMap
};

using Contour = std::vector<Vector>;

/** A term of a coding scheme, such as SNOMED's. */
struct Code
{
  std::string scheme;
  std::string value;
  std::string meaning;
};

/** A region of interest, or a segment. Its label is its number. */
struct Roi : Structure
{
  std::optional<std::array<int, 3>> colour{}; ///< From 0 to 255.
  std::string                       type{};   ///< As radiotherapy has it: PTV, ORGAN and so on.
  Code                              category{};
  Code                              property{};
  std::shared_ptr<DcmItem>          observation{}; ///< All else that a DICOM object said of it, for one of its kind.

  std::vector<Contour> contours{}; ///< Closed and planar. One inside another is a hole.
  std::vector<Contour> lines{};    ///< Open. One of a single point is a marker.
};

struct StructureFile
{
  std::string           name{};
  StructureFormat       format = StructureFormat::LabelMap;
  std::vector<Roi>      rois{};
  bool                  hasVoxels = true; ///< Or else contours.
  Image                 grid{};        ///< A header: of the voxels if any, with the frame of reference and any warning.
  std::vector<Vector>   planes{};      ///< A point of each slice that contours could have been drawn on, where known.
  std::vector<Vector>   otherPlanes{}; ///< A point of each contour of the regions that were not chosen.
  std::optional<double> sliceStep{};   ///< Of the image that contours were drawn on, if that was given.
};

/** Whether the argument, with any @CHOICE, is a structure set, a segmentation in whole voxels, or one of Slicer's. */
bool
NamesStructures(const std::string & argument);

/** `image` is the one that they were drawn on, if that is known. FILE@NAME keeps one region of a DICOM object. */
StructureFile
ReadStructureFile(const std::string & argument, const Image * image);

/** A voxel belongs to the contours that hold its centre. Contours are drawn on `grid` if they are parallel to its
 * slices, and else on a fine grid of their own. Voxels stay where they are. */
Structures
Drawn(const StructureFile & file, const Image * grid);

/** As a label map, with the rest of the file's header. The last structure wins where two overlap. */
Image
LabelMapOf(const Structures & structures, const StructureFile & file);

/** Two that overlap, if any do. */
std::optional<std::array<std::size_t, 2>>
OverlapIn(const Structures & structures);

/** Whether DICOM objects can refer to the image's slices. A dose's frames are no images. */
bool
IsReferable(const Image & image);

/** `file.grid` is the image that the regions go with. A structure set's contours lie on its scanned slices. */
void
WriteStructureFile(const StructureFile & file, const std::filesystem::path & path, int threads);
} // namespace clreg
