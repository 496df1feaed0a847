#include "Dicom/NewObject.h"
#include "IO/Axes.h"
#include "Structures/Runs.h"
#include "Structures/StructureFormats.h"
#include "clregErrors.h"

#include <cmath>
#include <dcmtk/dcmdata/dcuid.h>
#include <dcmtk/dcmiod/cielabutil.h>

// PS3.3, A.51 and C.8.20.
namespace clreg
{
namespace
{
void
DescribeSegment(const Roi & roi, std::size_t number, const DataSet & item)
{
  if (roi.observation && roi.observation->tagExists(DCM_SegmentNumber))
  {
    *item.item = *roi.observation;
  }
  else
  {
    const bool isCoded = !roi.category.value.empty() && !roi.property.value.empty();
    SetCode(isCoded ? roi.category : UnknownTissue, item.Append(DCM_SegmentedPropertyCategoryCodeSequence));
    SetCode(isCoded ? roi.property : UnknownTissue, item.Append(DCM_SegmentedPropertyTypeCodeSequence));
    roi.type.empty() ? void() : item.Set(DCM_SegmentDescription, roi.type);
  }
  item.item->findAndDeleteElement(DCM_SegmentationAlgorithmIdentificationSequence);
  item.Set(DCM_SegmentNumber, std::to_string(number));
  item.Set(DCM_SegmentLabel, AsLongString(roi.Title()));
  item.Set(DCM_SegmentAlgorithmType, "AUTOMATIC");
  item.Set(DCM_SegmentAlgorithmName, OurName);
  if (const auto & rgb = roi.colour; rgb && !item.item->tagExists(DCM_RecommendedDisplayCIELabValue))
  {
    Vector lab{};
    IODCIELabUtil::rgb2DicomLab(lab[0], lab[1], lab[2], (*rgb)[0] / 255.0, (*rgb)[1] / 255.0, (*rgb)[2] / 255.0);
    std::transform(lab.begin(), lab.end(), lab.begin(),
                   [](double x) { return std::clamp(std::round(x), 0.0, 65535.0); });
    item.Set(DCM_RecommendedDisplayCIELabValue, NumbersOf(lab));
  }
}

// Frames are in the order of their segments, and then of their positions.
void
DescribeFrames(const Image & grid, const DataSet & data)
{
  for (const auto & [tag, value] :
       std::map<DcmTagKey, std::string>{ { DCM_ImageType, "DERIVED\\PRIMARY" },
                                         { DCM_SegmentationType, "BINARY" },
                                         { DCM_PhotometricInterpretation, "MONOCHROME2" },
                                         { DCM_SamplesPerPixel, "1" },
                                         { DCM_PixelRepresentation, "0" },
                                         { DCM_BitsAllocated, "1" },
                                         { DCM_BitsStored, "1" },
                                         { DCM_HighBit, "0" },
                                         { DCM_LossyImageCompression, "00" },
                                         { DCM_Columns, std::to_string(grid.view.region.size[0]) },
                                         { DCM_Rows, std::to_string(grid.view.region.size[1]) } })
  {
    data.Set(tag, value);
  }
  const std::string organization = NewUID();
  data.Append(DCM_DimensionOrganizationSequence).Set(DCM_DimensionOrganizationUID, organization);
  for (const auto & [index, group] : { std::pair(DCM_ReferencedSegmentNumber, DCM_SegmentIdentificationSequence),
                                       { DCM_ImagePositionPatient, DCM_PlanePositionSequence } })
  {
    const DataSet dimension = data.Append(DCM_DimensionIndexSequence);
    dimension.Set(DCM_DimensionOrganizationUID, organization);
    dimension.item->putAndInsertTagKey(DCM_DimensionIndexPointer, index);
    dimension.item->putAndInsertTagKey(DCM_FunctionalGroupPointer, group);
  }
  const DataSet shared = data.Append(DCM_SharedFunctionalGroupsSequence);
  const DataSet measures = shared.Append(DCM_PixelMeasuresSequence);
  const Vector  spacing = grid.view.indexToWorld.Scales();
  shared.Append(DCM_PlaneOrientationSequence).Set(DCM_ImageOrientationPatient, OrientationOf(grid.view.indexToWorld));
  measures.Set(DCM_PixelSpacing, std::vector{ spacing[1], spacing[0] });
  measures.Set(DCM_SliceThickness, std::vector{ spacing[2] });
  measures.Set(DCM_SpacingBetweenSlices, std::vector{ spacing[2] });
}

// A series of uneven or tilted slices has a grid of its own, whose frames only derive from the nearest of them.
void
DescribeFrame(const Image & grid, std::size_t segment, std::int64_t slice, std::size_t rank, const DataSet & frame)
{
  const AffineMap place = grid.view.indexToWorld * AffineMap::Translation({ 0, 0, static_cast<double>(slice) });
  const auto      heightOf = [toIndex = place.Inverse()](const ScannedSlice & one)
  { return std::abs(toIndex(one.indexToWorld({}))[2]); };
  const ScannedSlice & nearest =
    *std::min_element(grid.dicom->slices.begin(), grid.dicom->slices.end(),
                      [&](const auto & a, const auto & b) { return heightOf(a) < heightOf(b); });
  const Index & size = grid.view.region.size;
  const bool    isKept = FarthestApart(place, nearest.indexToWorld, { size[0], size[1], 1 }) < 0.02;
  const DataSet derivation = frame.Append(DCM_DerivationImageSequence);
  const DataSet source = derivation.Append(DCM_SourceImageSequence);
  ReferTo(nearest.reference, source);
  source.Set(DCM_SpatialLocationsPreserved, isKept ? "YES" : "NO");
  SetCode({ "DCM", "121322", "Source image for image processing operation" },
          source.Append(DCM_PurposeOfReferenceCodeSequence));
  SetCode({ "DCM", "113076", "Segmentation" }, derivation.Append(DCM_DerivationCodeSequence));
  frame.Append(DCM_FrameContentSequence)
    .Set(DCM_DimensionIndexValues, std::to_string(segment) + '\\' + std::to_string(rank));
  frame.Append(DCM_PlanePositionSequence).Set(DCM_ImagePositionPatient, NumbersOf(place({})));
  frame.Append(DCM_SegmentIdentificationSequence).Set(DCM_ReferencedSegmentNumber, std::to_string(segment));
}
} // namespace

// Empty frames are left out. A segment with no voxel keeps one, since the segments' indices may have no gap.
void
WriteSegmentation(const StructureFile & file, const std::filesystem::path & path)
{
  const Image &      grid = file.grid;
  const std::int64_t area = grid.view.region.size[0] * grid.view.region.size[1];
  NewObject          object(grid, UID_SegmentationStorage, "SEG", "Registered segments");
  object.IdentifyContent("SEGMENTATION");
  object.ListReferences({ grid.dicom.get() });
  DescribeFrames(grid, object.data);

  std::map<std::pair<std::size_t, std::int64_t>, Runs> frames;
  std::map<std::int64_t, std::size_t>                  ranks;
  for (std::size_t n = 0; n < file.rois.size(); ++n)
  {
    DescribeSegment(file.rois[n], n + 1, object.data.Append(DCM_SegmentSequence));
    for (const VoxelRun & run : file.rois[n].runs.empty() ? Runs(1) : file.rois[n].runs)
    {
      frames[{ n + 1, run.first / area }].push_back(run);
      ranks[run.first / area] = 0;
    }
  }
  std::size_t count = 0;
  std::for_each(ranks.begin(), ranks.end(), [&](auto & slice) { slice.second = ++count; });
  if (static_cast<double>(frames.size()) * static_cast<double>(area) > 8 * 0xFFFFFFF0p0)
  {
    throw InputError("the segments are too large for a DICOM file");
  }

  std::vector<Uint8> bits((frames.size() * area + 15) / 16 * 2);
  std::int64_t       written = 0;
  for (const auto & [key, runs] : frames)
  {
    const auto [segment, slice] = key;
    DescribeFrame(grid, segment, slice, ranks[slice], object.data.Append(DCM_PerFrameFunctionalGroupsSequence));
    for (const VoxelRun & run : runs)
    {
      const std::uint64_t first = run.first + (written - slice) * area;
      for (std::uint64_t bit = first; bit < first + (run.end - run.first); ++bit)
      {
        bits[bit / 8] |= 1U << bit % 8;
      }
    }
    ++written;
  }
  object.data.Set(DCM_NumberOfFrames, std::to_string(frames.size()));
  object.set.putAndInsertUint8Array(DCM_PixelData, bits.data(), bits.size());
  SaveInstance(object.set, 1, path);
}
} // namespace clreg
