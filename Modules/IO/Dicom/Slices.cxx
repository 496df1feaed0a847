#include "Dicom/Slices.h"

#include "Compute/Text.h"
#include "IO/NumberTable.h"
#include "Images/BinaryHeader.h"
#include "clregPixelValue.h"

#include <cmath>

namespace clreg
{
namespace
{
// From HHMMSS.FFFFFF.
double
SecondsIn(const std::string & text)
{
  const double time = NumberIn(text.substr(0, text.find_first_of("+-"))).value_or(0);
  return 3600 * std::floor(time / 1e4) + 60 * std::fmod(std::floor(time / 100), 100) + std::fmod(time, 100);
}

DicomSlice
Described(const DicomFile & file)
{
  const DataSet & data = file.facts.data;
  DicomSlice      slice{ &file };
  slice.rank = { data.Decimal(tag::TemporalPosition), data.Decimal(tag::AcquisitionNumber),
                 data.Decimal(tag::InstanceNumber) };
  slice.contrast = data.Text(tag::EchoNumber) + data.Text(tag::ImageType);
  slice.repetitionTime = data.Decimal(tag::RepetitionTime);
  slice.seconds = { SecondsIn(data.Text(tag::AcquisitionTime)), data.Decimal(tag::TriggerTime) / 1000 };
  return slice;
}

// The narrowest that holds every stored value, once rescaled.
PixelType
RescaledType(const DataSet & data, double slope, double intercept)
{
  if (slope != std::floor(slope) || intercept != std::floor(intercept))
  {
    return PixelType::Float32;
  }
  const double count = std::exp2(std::min(data.Unsigned(tag::BitsStored), 64U));
  const double lowest = data.Unsigned(tag::PixelRepresentation) == 1 ? -count / 2 : 0;
  const auto   holds = [&](auto pixel)
  {
    const auto fits = [&](double stored) {
      return static_cast<double>(Saturate<decltype(pixel)>(stored * slope + intercept)) == stored * slope + intercept;
    };
    return fits(lowest) && fits(lowest + count - 1);
  };
  int type = 0;
  while (type < static_cast<int>(PixelType::UInt64) && !VisitPixelType(static_cast<PixelType>(type), holds))
  {
    ++type;
  }
  return type < static_cast<int>(PixelType::UInt64) ? static_cast<PixelType>(type) : PixelType::Float64;
}

DicomSlice
FrameOf(
  const DicomFile & file, std::size_t frame, const std::optional<AffineMap> & plane, double slope, double intercept)
{
  const DataSet & data = file.facts.data;
  DicomSlice      slice = Described(file);
  slice.part = DicomSlice::Part::Frame;
  slice.corner[2] = static_cast<std::int64_t>(frame);
  slice.rank[3] = static_cast<double>(frame);
  slice.slope = slope;
  slice.intercept = intercept;
  slice.header.view.type = RescaledType(data, slope, intercept);
  slice.header.view.region.size = { data.Unsigned(tag::Columns), data.Unsigned(tag::Rows), 1 };
  slice.header.view.indexToWorld =
    plane ? *plane : throw InputError("a frame lacks its position, orientation or pixel spacing");
  slice.header.CheckGrid();
  return slice;
}

void
CheckFrameCount(const DataSet & data, std::size_t described)
{
  if (data.Decimal(tag::Frames, 1) != static_cast<double>(described))
  {
    throw InputError("has " + Figure(data.Decimal(tag::Frames, 1), 0) + " frames, but places " +
                     std::to_string(described));
  }
}

// PS3.3, C.7.6.16: an attribute is the frame's own, or shared by all.
std::vector<DicomSlice>
EnhancedFrames(const DicomFile & file)
{
  const DataSet & data = file.facts.data;
  CheckFrameCount(data, data.Items(tag::FrameGroups).size());
  std::vector<DicomSlice> slices;
  for (const DataSet & frame : data.Items(tag::FrameGroups))
  {
    const auto group = [&](std::uint32_t key) -> const DataSet &
    {
      const DataSet & shared = data.FirstItem(tag::SharedGroups);
      return !frame.Items(key).empty()    ? frame.FirstItem(key)
             : !shared.Items(key).empty() ? shared.FirstItem(key)
                                          : data;
    };
    const auto plane = PlaneOf(
      group(tag::PlanePositions).Decimals(tag::Position), group(tag::PlaneOrientations).Decimals(tag::Orientation),
      group(tag::PixelMeasures).Decimals(tag::PixelSpacing), SliceStepOf(group(tag::PixelMeasures)));
    DicomSlice & slice =
      slices.emplace_back(FrameOf(file, slices.size(), plane, group(tag::Rescales).Decimal(tag::Slope, 1),
                                  group(tag::Rescales).Decimal(tag::Intercept)));
    slice.rank[0] = group(tag::FrameContents).Unsigned(tag::TemporalIndex);
    slice.contrast = group(tag::Echoes).Bytes(tag::EffectiveEchoTime) + group(tag::FrameTypes).Text(tag::FrameType) +
                     group(tag::Segments).Bytes(tag::SegmentNumber);
    slice.repetitionTime = group(tag::Timings).Decimal(tag::RepetitionTime);
    const std::string dateAndTime = group(tag::FrameContents).Text(tag::FrameTime);
    slice.seconds[0] = dateAndTime.size() > 8 ? SecondsIn(dateAndTime.substr(8)) : slice.seconds[0];
  }
  return slices;
}

// PS3.3, C.8.8.3.2: the offsets start at 0, or at the first frame's z.
std::vector<DicomSlice>
DoseFrames(const DicomFile & file)
{
  const DataSet &     data = file.facts.data;
  std::vector<double> offsets = data.Decimals(tag::FrameOffsets);
  offsets.resize(std::max<std::size_t>(offsets.size(), 1));
  CheckFrameCount(data, offsets.size());
  if (!(data.Decimal(tag::DoseScaling) > 0))
  {
    throw InputError("is a dose without a grid scaling");
  }
  const auto              first = PlaneOf(data.Decimals(tag::Position), data.Decimals(tag::Orientation),
                                          data.Decimals(tag::PixelSpacing), SliceStepOf(data));
  std::vector<DicomSlice> slices;
  for (const double offset : offsets)
  {
    Image & header = slices.emplace_back(FrameOf(file, slices.size(), first, data.Decimal(tag::DoseScaling), 0)).header;
    AffineMap & grid = header.view.indexToWorld;
    grid = grid * AffineMap::Translation({ 0, 0, (offset - offsets[0]) / grid.Scales()[2] });
    header.view.type = PixelType::Float32;
    header.warning = Lowercase(data.Text(tag::DoseUnits)) == "relative" ? "its dose is relative, not in gray" : "";
  }
  return slices;
}

// An entry of Siemens' CSA header has a name of 64 bytes and five words. Each value has four words, and is padded to
// four bytes.
std::vector<double>
SiemensNumbers(const std::string & bytes, const std::string & name, std::size_t count)
{
  const BinaryHeader  header{ bytes };
  std::vector<double> numbers;
  const std::size_t   entry = bytes.find(name + '\0');
  for (std::size_t at = entry + 84; entry != std::string::npos && at + 16 <= bytes.size() && numbers.size() < count &&
                                    numbers.size() < header.Unsigned(entry + 76, 4);)
  {
    const std::size_t           length = header.Unsigned(at + 4, 4);
    const std::string           text = bytes.substr(at + 16, length);
    const std::optional<double> number = NumberIn(Trimmed(text.substr(0, text.find('\0'))));
    if (!number)
    {
      break;
    }
    numbers.push_back(*number);
    at += 16 + (length + 3) / 4 * 4;
  }
  return numbers;
}

// The header places the whole mosaic so that its middle is that of the first tile.
std::vector<DicomSlice>
MosaicTiles(const DicomFile & file, const Image & whole)
{
  const DataSet &           data = file.facts.data;
  const std::vector<double> stated = SiemensNumbers(data.Bytes(tag::SiemensImageHeader), "NumberOfImagesInMosaic", 1);
  const std::vector<double> normal = SiemensNumbers(data.Bytes(tag::SiemensImageHeader), "SliceNormalVector", 3);
  const auto                count =
    static_cast<std::int64_t>(stated.empty() ? data.Unsigned(tag::MosaicTiles) : std::clamp(stated[0], 0.0, 1e6));
  const auto  across = static_cast<std::int64_t>(std::ceil(std::sqrt(count)));
  const Index size = whole.view.region.size;
  const auto  plane = PlaneOf(data.Decimals(tag::Position), data.Decimals(tag::Orientation),
                              data.Decimals(tag::PixelSpacing), SliceStepOf(data));
  if (count < 1 || count > 65535 || size[0] % across != 0 || size[1] % across != 0 || size[2] != 1 || !plane ||
      SliceStepOf(data) == 0)
  {
    throw InputError("is a mosaic that does not say how many tiles it has, or where they lie, as after anonymising");
  }
  const Index tile{ size[0] / across, size[1] / across, 1 };
  const bool  isReversed = normal.size() == 3 && plane->Transposed()({ normal[0], normal[1], normal[2] })[2] < 0;
  std::vector<DicomSlice> slices(count, Described(file));
  for (std::int64_t n = 0; n < count; ++n)
  {
    DicomSlice & slice = slices[n];
    slice.part = DicomSlice::Part::Tile;
    slice.corner = { n % across * tile[0], n / across * tile[1], 0 };
    slice.header = whole;
    slice.header.view.region.size = tile;
    slice.header.view.indexToWorld = *plane * AffineMap::Translation({ static_cast<double>(size[0] - tile[0]) / 2,
                                                                       static_cast<double>(size[1] - tile[1]) / 2,
                                                                       static_cast<double>(isReversed ? -n : n) });
    slice.header.warning =
      normal.size() == 3 ? "" : "its mosaic does not say which way the slices run, so they may be reversed";
  }
  return slices;
}
} // namespace

Image
DicomSlice::ReadFile() const
{
  return WithChannels(part == Part::Frame ? file->ReadStoredValues() : file->Read(true), Channels::ToLuminance);
}

Image
DicomSlice::CutFrom(const Image & pixels) const
{
  if (part == Part::Whole)
  {
    return pixels;
  }
  const Index & size = header.view.region.size;
  const Index & whole = pixels.view.region.size;
  if (corner[0] + size[0] > whole[0] || corner[1] + size[1] > whole[1] || corner[2] >= whole[2])
  {
    throw InputError(file->path + ": its pixels do not have the size that it claims");
  }
  const Image values = header.Blank(PixelType::Float64);
  const auto  cut = [&](auto pixel)
  {
    for (std::int64_t y = 0; y < size[1]; ++y)
    {
      const auto * row =
        HostData<decltype(pixel)>(pixels.pixels) + (corner[2] * whole[1] + corner[1] + y) * whole[0] + corner[0];
      std::transform(row, row + size[0], HostData<double>(values.pixels) + y * size[0],
                     [this](auto stored) { return static_cast<double>(stored) * slope + intercept; });
    }
  };
  VisitPixelType(pixels.view.type, cut);
  return values.As(header.view.type);
}

std::vector<DicomSlice>
SlicesOf(const DicomFile & file)
{
  file.CheckIsWhole();
  const DataSet & data = file.facts.data;
  const bool      isDose = data.Text(tag::Modality) == "RTDOSE";
  const bool      isMosaic = data.Text(tag::ImageType).find("MOSAIC") != std::string::npos;
  if (!file.facts.isWalked && (isDose || isMosaic || data.Decimal(tag::Frames) > 1))
  {
    throw InputError(file.path + ": a dose, mosaic or file of frames must be little-endian, and not deflated");
  }
  const auto placesFrames = [&](std::uint32_t groups)
  { return !data.FirstItem(groups).Items(tag::PlanePositions).empty(); };
  if (isDose || placesFrames(tag::FrameGroups) ||
      (placesFrames(tag::SharedGroups) && !data.Items(tag::FrameGroups).empty()))
  {
    return Naming(file.path, [&] { return isDose ? DoseFrames(file) : EnhancedFrames(file); });
  }
  DicomSlice slice = Described(file);
  slice.header = file.Read(false);
  slice.isPlaced = !data.Text(tag::Position).empty();
  if (slice.header.view.region.size[2] > 1 && data.Text(tag::Modality) != "NM")
  {
    slice.header.warning = "its frames have no positions, so they were stacked as slices";
  }
  return isMosaic ? Naming(file.path, [&] { return MosaicTiles(file, slice.header); }) : std::vector{ slice };
}
} // namespace clreg
