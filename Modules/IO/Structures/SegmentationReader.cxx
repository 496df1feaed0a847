#include "Dicom/Frames.h"
#include "Dicom/NewObject.h"
#include "Dicom/Slices.h"
#include "Dicom/Source.h"
#include "IO/Axes.h"
#include "IO/NumberTable.h"
#include "Structures/Runs.h"
#include "Structures/StructureFormats.h"
#include "clregErrors.h"

#include <cmath>
#include <dcmtk/dcmiod/cielabutil.h>
#include <utility>

// PS3.3, C.8.20.
namespace clreg
{
namespace
{
constexpr double MostSegmentedVoxels = 0x1p31;
constexpr double OffSliceShare = 0.02; // Of a step.

Roi
SegmentIn(const DataSet & item)
{
  Roi roi{ { item.Number(DCM_SegmentNumber), item.Text(DCM_SegmentLabel) } };
  roi.category = CodeIn(item.FirstItem(DCM_SegmentedPropertyCategoryCodeSequence));
  roi.property = CodeIn(item.FirstItem(DCM_SegmentedPropertyTypeCodeSequence));
  roi.observation = CopyOfItem(item);
  if (const std::vector<double> lab = item.Numbers(DCM_RecommendedDisplayCIELabValue); lab.size() == 3)
  {
    Vector rgb{};
    IODCIELabUtil::dicomLab2RGB(rgb[0], rgb[1], rgb[2], lab[0], lab[1], lab[2]);
    const auto part = [&](int n) { return static_cast<int>(std::lround(255 * std::clamp(rgb[n], 0.0, 1.0))); };
    roi.colour = { part(0), part(1), part(2) };
  }
  return roi;
}

// Segments are numbered from 1, so those that we write from a label map have its values as their names.
void
RestoreLabels(std::vector<Roi> & rois)
{
  std::vector<Roi> restored = rois;
  for (Roi & roi : restored)
  {
    const double before = &roi == restored.data() ? 0 : (&roi)[-1].label;
    roi.label = std::floor(NumberIn(std::exchange(roi.name, {})).value_or(0));
    if (roi.label <= before || roi.label > HighestRoiNumber)
    {
      return;
    }
  }
  rois = restored;
}

/** A grid for frames of which any may be left out, and the slices of it that each fills. */
struct FrameGrid
{
  FrameGrid(const std::vector<DicomSlice> & frames, const Image * image)
    : header(frames[0].header)
  {
    const AffineMap first = header.view.indexToWorld;
    const double    stated = first.Scales()[2];
    for (const DicomSlice & frame : frames)
    {
      const AffineMap relative = first.Inverse() * frame.header.view.indexToWorld;
      const Vector    corner = relative({});
      if (FarthestApart(relative, AffineMap::Translation({ 0, 0, corner[2] }), header.view.region.size) > 0.05)
      {
        throw InputError("has frames that do not lie straight above each other; export it as a structure set");
      }
      heights.push_back(corner[2] * stated);
    }
    const auto [lowest, highest] = std::minmax_element(heights.begin(), heights.end());
    bottom = *lowest;
    // A thickness is often stated in place of the step, which the image then knows better.
    const bool hasStep =
      frames[0].file->data.Group(DCM_PixelMeasuresSequence, frames[0].frame).Number(DCM_SpacingBetweenSlices) != 0;
    const double     ofImage = image != nullptr && !hasStep ? image->view.indexToWorld.Scales()[2] : stated;
    const double     least = LeastGap();
    const std::array steps{ ofImage, stated, least };
    const auto *     even = std::find_if(steps.begin(), steps.end(), [this](double one) { return IsEvenAt(one); });
    // Uneven frames each fill the thinner slices that are nearest to them, within half their own thickness.
    step = even != steps.end() ? *even : std::min(least, stated) / 4;
    reach = even != steps.end() ? step / 2 : std::max(least, stated) / 2;
    bottom -= even != steps.end() ? 0 : reach - step / 2;
    const double count = std::round((*highest + (*lowest - bottom) - bottom) / step) + 1;
    if (!(count * static_cast<double>(header.view.region.Count()) <= MostSegmentedVoxels))
    {
      throw InputError("has frames that lie too far apart to be drawn on one grid");
    }
    header.view.region.size[2] = static_cast<std::int64_t>(count);
    header.view.indexToWorld =
      first * AffineMap::Translation({ 0, 0, bottom / stated }) * AffineMap::Scaling({ 1, 1, step / stated });
    header.CheckGrid();
  }

  double
  LeastGap() const
  {
    std::vector<double> sorted = heights;
    std::sort(sorted.begin(), sorted.end());
    double least = HUGE_VAL;
    for (std::size_t n = 1; n < sorted.size(); ++n)
    {
      least = sorted[n] - sorted[n - 1] > 0.01 * header.view.indexToWorld.Scales()[2]
                ? std::min(least, sorted[n] - sorted[n - 1])
                : least;
    }
    return least;
  }

  bool
  IsEvenAt(double candidate) const
  {
    return std::all_of(heights.begin(), heights.end(),
                       [&](double height)
                       { return std::abs(std::remainder(height - bottom, candidate)) < OffSliceShare * candidate; });
  }

  /** The first, and the one after the last. */
  std::array<std::int64_t, 2>
  SlicesUnder(std::size_t frame) const
  {
    std::array<double, 2> ends{ heights[frame] - reach, heights[frame] + reach };
    for (const double other : reach > step / 2 ? heights : std::vector<double>())
    {
      const double middle = (heights[frame] + other) / 2;
      ends[0] = other < heights[frame] - step ? std::max(ends[0], middle) : ends[0];
      ends[1] = other > heights[frame] + step ? std::min(ends[1], middle) : ends[1];
    }
    const auto from = [&](double height) {
      return std::clamp<std::int64_t>(std::llround(std::ceil((height - bottom) / step)), 0, header.view.region.size[2]);
    };
    return { from(ends[0]), from(ends[1]) };
  }

  Image               header;
  std::vector<double> heights;
  double              bottom = 0;
  double              step = 1;
  double              reach = 0;
};

// A frame at a time where they are plain bits, since many segments would otherwise fill the memory.
class FrameReader
{
public:
  FrameReader(const DicomFile & file, const Index & size)
    : m_File(file)
    , m_Size{ size[0], size[1], 1 }
  {
    if (file.data.Count(DCM_BitsAllocated) != 1 ||
        DcmXfer(file.owner->getDataset()->getOriginalXfer()).isEncapsulated())
    {
      m_Decoded = FramesOf(file);
    }
  }

  /** By the values that the frame has. */
  Structures
  Read(std::size_t frame) const
  {
    const std::size_t count = Region{ {}, m_Size }.Count();
    if (m_Decoded.pixels)
    {
      const std::size_t bytes = m_Decoded.view.Bytes() / m_Decoded.view.region.size[2];
      return StructuresOf({ &m_Decoded.Bytes()[frame * bytes], m_Decoded.view.type, { {}, m_Size }, {} }, "a frame");
    }
    const std::size_t         first = frame * count;
    std::vector<std::uint8_t> bits((first % 8 + count + 7) / 8);
    if (first / 8 + bits.size() > m_File.pixels->getLength() ||
        m_File.pixels->getPartialValue(bits.data(), first / 8, bits.size(), nullptr, EBO_LittleEndian).bad())
    {
      throw InputError("is cut short: it holds fewer pixels than it claims");
    }
    std::vector<std::uint8_t> pixels(8 * bits.size());
    for (std::size_t n = 0; n < bits.size(); ++n)
    {
      for (unsigned int bit = 0, byte = bits[n]; byte != 0; ++bit, byte >>= 1U)
      {
        pixels[8 * n + bit] = byte & 1U;
      }
    }
    return StructuresOf({ &pixels[first % 8], PixelType::UInt8, { {}, m_Size }, {} }, "a frame");
  }

private:
  const DicomFile & m_File;
  Index             m_Size;
  Image             m_Decoded;
};
} // namespace

bool
IsSegmentation(const DicomFile & file)
{
  const std::string type = file.data.Text(DCM_SegmentationType);
  return (type == "BINARY" || type == "LABELMAP") && file.data.FirstItem(DCM_SegmentSequence).item != nullptr;
}

StructureFile
ReadSegmentation(const DicomFile & file, const Image * image)
{
  const std::vector<DicomSlice> frames = SlicesOf(file);
  const FrameGrid               grid(frames, image);
  const Index &                 size = grid.header.view.region.size;
  const FrameReader             reader(file, size);
  const bool                    isLabelMap = file.data.Text(DCM_SegmentationType) == "LABELMAP";
  file.owner->convertToUTF8();
  StructureFile                 read{ {}, StructureFormat::Segmentation, {}, true, grid.header };
  std::map<double, std::size_t> places;
  for (const DataSet & item : file.data.Items(DCM_SegmentSequence))
  {
    const Roi roi = SegmentIn(item);
    if (roi.label > 0) // A label map may describe its background.
    {
      places.emplace(roi.label, read.rois.size()).second ? read.rois.push_back(roi)
                                                         : throw InputError("has two segments of one number");
    }
  }
  std::map<std::pair<std::size_t, std::int64_t>, Runs> bySlice;
  for (std::size_t n = 0; n < frames.size(); ++n)
  {
    const double segment =
      file.data.Group(DCM_SegmentIdentificationSequence, frames[n].frame).Number(DCM_ReferencedSegmentNumber);
    for (const Structure & part : reader.Read(n).all)
    {
      const auto place = places.find(isLabelMap ? part.label : segment);
      if (place == places.end())
      {
        throw InputError("has a broken reference: frame " + std::to_string(n + 1) +
                         " is of no segment that it describes");
      }
      for (auto [z, end] = grid.SlicesUnder(n); z < end; ++z)
      {
        bySlice.emplace(std::pair(place->second, z), part.runs).second
          ? void()
          : throw InputError("has two frames of one segment in one place");
      }
    }
  }
  for (const auto & [key, runs] : bySlice)
  {
    const std::int64_t slice = key.second * size[0] * size[1];
    for (const VoxelRun & run : runs)
    {
      read.rois[key.first].runs.push_back({ slice + run.first, slice + run.end });
    }
  }
  const auto source = SourceOf(file.data);
  for (const DataSet & image : file.data.FirstItem(DCM_ReferencedSeriesSequence).Items(DCM_ReferencedInstanceSequence))
  {
    source->drawnOn.insert(image.Text(DCM_ReferencedSOPInstanceUID));
  }
  read.grid.dicom = source;
  file.data.Text(DCM_Manufacturer) == OurName ? RestoreLabels(read.rois) : void();
  return read;
}
} // namespace clreg
