#include "Dicom/Slices.h"

#include "Compute/Text.h"
#include "Dicom/Frames.h"
#include "Dicom/Mosaic.h"
#include "IO/Axes.h"
#include "IO/NumberTable.h"
#include "Images/Components.h"
#include "clregPixelValue.h"

#include <cmath>
#include <dcmtk/dcmdata/dcuid.h>
#include <map>
#include <utility>

namespace clreg
{
namespace
{
constexpr std::size_t MostFrames = 100'000;

// From HHMMSS.FFFFFF.
double
SecondsIn(const std::string & text)
{
  const double time = NumberIn(text.substr(0, text.find_first_of("+-"))).value_or(0);
  return 3600 * std::floor(time / 1e4) + 60 * std::fmod(std::floor(time / 100), 100) + std::fmod(time, 100);
}

// Its segment, and the words of its type.
std::vector<std::string>
ContrastOf(const DataSet & data, const DataSet & frame)
{
  static const std::map<std::string, std::string> parts{
    { "m", "magnitude" }, { "p", "phase" }, { "r", "real" }, { "i", "imaginary" }
  };
  const DataSet      kind = data.Group(DCM_MRImageFrameTypeSequence, frame);
  const std::string  segment = data.Group(DCM_SegmentIdentificationSequence, frame).Text(DCM_ReferencedSegmentNumber);
  std::istringstream text(Lowercase(kind.Text(frame.item != nullptr ? DCM_FrameType : DCM_ImageType) + '\\' +
                                    kind.Text(DCM_ComplexImageComponent)));
  std::vector<std::string> words(segment.empty() ? 0 : 1, "segment" + segment);
  for (std::string word; std::getline(text, word, '\\');)
  {
    word = parts.count(word) > 0 ? parts.at(word) : word;
    std::replace(word.begin(), word.end(), ' ', '_');
    words.insert(words.end(), word.empty() || std::count(words.begin(), words.end(), word) > 0 ? 0 : 1, word);
  }
  return words;
}

void
Describe(DicomSlice & slice)
{
  const DataSet &   data = slice.file->data;
  const DataSet     content = data.Group(DCM_FrameContentSequence, slice.frame);
  const std::string dateAndTime = content.Text(DCM_FrameAcquisitionDateTime);
  slice.rank = { content.Number(DCM_TemporalPositionIndex,
                                data.Number(DCM_TemporalPositionIdentifier, data.Number(DCM_FrameReferenceTime))),
                 data.Number(DCM_AcquisitionNumber), data.Number(DCM_InstanceNumber),
                 static_cast<double>(slice.corner[2]) };
  slice.echo = { data.Group(DCM_MREchoSequence, slice.frame).Number(DCM_EffectiveEchoTime, data.Number(DCM_EchoTime)),
                 data.Number(DCM_EchoNumbers) };
  slice.contrast = ContrastOf(data, slice.frame);
  slice.repetitionTime = data.Group(DCM_MRTimingAndRelatedParametersSequence, slice.frame).Number(DCM_RepetitionTime);
  slice.seconds = { SecondsIn(dateAndTime.size() > 8 ? dateAndTime.substr(8) : data.Text(DCM_AcquisitionTime)),
                    data.Number(DCM_TriggerTime) / 1000 };
}

// The narrowest that holds every stored value, once rescaled.
PixelType
RescaledType(const DataSet & data, double slope, double intercept)
{
  if (slope != std::floor(slope) || intercept != std::floor(intercept))
  {
    return data.Count(DCM_BitsAllocated) > 16 ? PixelType::Float64 : PixelType::Float32;
  }
  const double count = std::exp2(std::min(data.Count(DCM_BitsStored), 64));
  const double lowest = data.Count(DCM_PixelRepresentation) == 1 ? -count / 2 : 0;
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

void
Rescale(DicomSlice & slice)
{
  const DataSet & data = slice.file->data;
  const DataSet   line = data.Group(DCM_PixelValueTransformationSequence, slice.frame);
  const DataSet   real = data.Group(DCM_RealWorldValueMappingSequence, slice.frame); // A parametric map's units.
  const bool      isDose = data.Text(DCM_Modality) == "RTDOSE";
  const bool      isMap = data.Text(DCM_SOPClassUID) == UID_ParametricMapStorage && real.item != data.item;
  slice.slope = isDose  ? data.Number(DCM_DoseGridScaling)
                : isMap ? real.Number(DCM_RealWorldValueSlope, 1)
                        : line.Number(DCM_RescaleSlope, 1);
  slice.intercept = isDose ? 0 : isMap ? real.Number(DCM_RealWorldValueIntercept) : line.Number(DCM_RescaleIntercept);
  if (slice.slope == 0)
  {
    throw InputError(isDose ? "is a dose without a grid scaling" : "has a rescale slope of 0");
  }
  Image &    header = slice.header;
  const bool isKept = !IsInteger(header.view.type) || (slice.slope == 1 && slice.intercept == 0);
  header.view.type = isDose   ? PixelType::Float32
                     : isKept ? header.view.type
                              : RescaledType(data, slice.slope, slice.intercept);
  header.meaning.intent = data.Text(DCM_SegmentationType) == "BINARY" ? Meaning::Labels : Meaning::None;
  header.meaning.isMeasured = isDose || data.Text(DCM_SegmentationType) == "FRACTIONAL";
  header.meaning.background = header.meaning.isMeasured ? std::optional(0.0) : std::nullopt;
  header.warning = Lowercase(data.Text(DCM_DoseUnits)) == "relative" ? "its dose is relative, not in gray" : "";
}

// Between rows, and then between columns. Ultrasound gives it for each region of the picture, in centimetres.
std::vector<double>
PixelSpacingOf(const DataSet & data, const DataSet & measures)
{
  const auto isSound = [](const std::vector<double> & two) { return two.size() == 2 && two[0] > 0 && two[1] > 0; };
  std::vector<double> spacing = measures.Numbers(DCM_PixelSpacing);
  for (const DcmTagKey & tag : { DCM_ImagerPixelSpacing, DCM_ImagePlanePixelSpacing, DCM_NominalScannedPixelSpacing })
  {
    spacing = isSound(spacing) ? spacing : data.Numbers(tag);
  }
  for (const DataSet & region : isSound(spacing) ? std::vector<DataSet>() : data.Items(DCM_SequenceOfUltrasoundRegions))
  {
    constexpr int     centimetres = 3;
    const std::vector own{ 10 * std::abs(region.Number(DCM_PhysicalDeltaY)),
                           10 * std::abs(region.Number(DCM_PhysicalDeltaX)) };
    if (region.Count(DCM_PhysicalUnitsXDirection) == centimetres &&
        region.Count(DCM_PhysicalUnitsYDirection) == centimetres)
    {
      spacing = !isSound(spacing) || std::hypot(own[0] / spacing[0] - 1, own[1] / spacing[1] - 1) < 1e-3
                  ? own
                  : throw InputError("has ultrasound regions of different scales, so it has no one pixel spacing");
    }
  }
  const std::vector<double> aspect = data.Numbers(DCM_PixelAspectRatio);
  return isSound(spacing) ? spacing : std::vector{ isSound(aspect) ? aspect[0] / aspect[1] : 1, 1.0 };
}

// A frame that has no position of its own lies beyond the first: by a dose's offsets (PS3.3, C.8.8.3.2), or in even
// steps.
void
Place(DicomSlice & slice, const std::vector<double> & offsets)
{
  const DataSet & data = slice.file->data;
  const DataSet   detector = data.FirstItem(DCM_DetectorInformationSequence); // Where nuclear medicine has them.
  const auto      numbers = [&](const DcmTagKey & group, const DcmTagKey & tag, std::size_t count)
  {
    const std::vector<double> own = data.Group(group, slice.frame).Numbers(tag);
    return own.size() == count                     ? own
           : detector.Numbers(tag).size() == count ? detector.Numbers(tag)
                                                   : std::vector<double>();
  };
  std::vector<double> at = numbers(DCM_PlanePositionSequence, DCM_ImagePositionPatient, 3);
  std::vector<double> axes = numbers(DCM_PlaneOrientationSequence, DCM_ImageOrientationPatient, 6);
  const bool          hasOwnPlace = !at.empty() && slice.frame.FirstItem(DCM_PlanePositionSequence).item != nullptr;
  const DataSet       measures = data.Group(DCM_PixelMeasuresSequence, slice.frame);
  const auto          spacing = PixelSpacingOf(data, measures);
  const double        stated = measures.Number(DCM_SpacingBetweenSlices, measures.Number(DCM_SliceThickness));
  const double        step = stated != 0 ? stated : 1;
  Image &             header = slice.header;
  header.isPlaced = !at.empty();
  if ((hasOwnPlace || !offsets.empty()) && (at.empty() || axes.empty()))
  {
    throw InputError("a frame lacks its position or orientation");
  }
  at.resize(3);
  axes = axes.empty() ? std::vector<double>{ 1, 0, 0, 0, 1, 0 } : axes;
  const Vector row = UnitVector({ axes[0], axes[1], axes[2] });
  const Vector column = UnitVector({ axes[3], axes[4], axes[5] });
  const double beyond = hasOwnPlace ? 0
                        : !offsets.empty()
                          ? offsets[slice.corner[2]] - offsets[0]
                          : static_cast<double>(slice.corner[2]) * (detector.item != nullptr ? step : std::abs(step));
  header.view.indexToWorld = MapOfColumns(row, column, CrossProduct(row, column), { at[0], at[1], at[2] }) *
                             AffineMap::Translation({ 0, 0, beyond }) *
                             AffineMap::Scaling({ spacing[1], spacing[0], std::abs(step) });
  header.CheckGrid();
  if (slice.corner[2] > 0 && !hasOwnPlace && offsets.empty() && detector.item == nullptr)
  {
    header.warning = "its frames have no positions, so they were stacked as slices";
  }
}
} // namespace

Image
DicomSlice::CutFrom(const Image & frames, PixelType type) const
{
  const Index &     whole = frames.view.region.size;
  const Image       own = header.Blank(frames.view.type, frames.kind, frames.view.components);
  const std::size_t pixelBytes = frames.view.Bytes() / frames.view.region.Count();
  const std::size_t rowBytes = own.view.region.size[0] * pixelBytes;
  for (std::int64_t y = 0; y < own.view.region.size[1]; ++y)
  {
    frames.Bytes().copy(HostData<char>(own.pixels) + y * rowBytes, rowBytes,
                        ((corner[2] * whole[1] + corner[1] + y) * whole[0] + corner[0]) * pixelBytes);
  }
  return Rescaled(own, slope, intercept, type);
}

std::vector<DicomSlice>
SlicesOf(const DicomFile & file)
{
  if (file.isDamaged || file.pixels == nullptr)
  {
    throw InputError(file.isDamaged ? "is cut short or damaged" : "holds no image");
  }
  const DataSet &            data = file.data;
  const std::vector<DataSet> frames = data.Items(DCM_PerFrameFunctionalGroupsSequence);
  const bool                 isDose = data.Text(DCM_Modality) == "RTDOSE";
  DicomSlice                 first{ &file, {}, FramesHeaderOf(file) };
  const auto                 count = static_cast<std::size_t>(std::exchange(first.header.view.region.size[2], 1));
  const std::vector<double>  offsets =
    isDose && count > 1 ? data.Numbers(DCM_GridFrameOffsetVector) : std::vector<double>();
  const std::size_t placed = isDose && count > 1 ? offsets.size() : frames.empty() ? count : frames.size();
  if (placed < count || count > MostFrames)
  {
    throw InputError("has " + std::to_string(count) + " frames, but places " +
                     std::to_string(std::min(placed, MostFrames)));
  }
  first.header.frameOfReference = data.Text(DCM_FrameOfReferenceUID);
  std::vector<DicomSlice> slices(count, first);
  for (std::size_t n = 0; n < count; ++n)
  {
    slices[n].frame = frames.empty() ? DataSet() : frames[n];
    slices[n].corner[2] = static_cast<std::int64_t>(n);
    Describe(slices[n]);
    Rescale(slices[n]);
    Place(slices[n], offsets);
  }
  return data.Text(DCM_ImageType).find("MOSAIC") != std::string::npos && count == 1 ? MosaicTiles(slices[0]) : slices;
}
} // namespace clreg
