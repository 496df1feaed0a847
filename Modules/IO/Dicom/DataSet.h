#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace clreg
{
// DICOM PS3.6.
namespace tag
{
enum Tag : std::uint32_t
{
  TransferSyntax = 0x00020010,
  ImageType = 0x00080008,
  ClassUID = 0x00080016,
  InstanceUID = 0x00080018,
  AcquisitionTime = 0x00080032,
  Modality = 0x00080060,
  SeriesDescription = 0x0008103E,
  FrameType = 0x00089007,
  SliceThickness = 0x00180050,
  RepetitionTime = 0x00180080,
  EchoNumber = 0x00180086,
  SpacingBetweenSlices = 0x00180088,
  TriggerTime = 0x00181060,
  FrameTime = 0x00189074,
  EffectiveEchoTime = 0x00189082,
  Timings = 0x00189112,
  Echoes = 0x00189114,
  FrameTypes = 0x00189226,
  MosaicTiles = 0x0019100A,
  SeriesUID = 0x0020000E,
  SeriesNumber = 0x00200011,
  AcquisitionNumber = 0x00200012,
  InstanceNumber = 0x00200013,
  Position = 0x00200032,
  Orientation = 0x00200037,
  FrameOfReference = 0x00200052,
  TemporalPosition = 0x00200100,
  FrameContents = 0x00209111,
  PlanePositions = 0x00209113,
  PlaneOrientations = 0x00209116,
  TemporalIndex = 0x00209128,
  SamplesPerPixel = 0x00280002,
  Photometric = 0x00280004,
  PlanarConfiguration = 0x00280006,
  Frames = 0x00280008,
  FrameIncrement = 0x00280009,
  Rows = 0x00280010,
  Columns = 0x00280011,
  PixelSpacing = 0x00280030,
  BitsAllocated = 0x00280100,
  BitsStored = 0x00280101,
  HighBit = 0x00280102,
  PixelRepresentation = 0x00280103,
  Intercept = 0x00281052,
  Slope = 0x00281053,
  PixelMeasures = 0x00289110,
  Rescales = 0x00289145,
  SiemensImageHeader = 0x00291010,
  Segments = 0x0062000A,
  SegmentNumber = 0x0062000B,
  DoseUnits = 0x30040002,
  FrameOffsets = 0x3004000C,
  DoseScaling = 0x3004000E,
  Regions = 0x30060020,
  RegionNumber = 0x30060022,
  RegionName = 0x30060026,
  RegionContours = 0x30060039,
  Contours = 0x30060040,
  ContourType = 0x30060042,
  ContourData = 0x30060050,
  ContouredRegion = 0x30060084,
  SharedGroups = 0x52009229,
  FrameGroups = 0x52009230,
  PixelData = 0x7FE00010
};
} // namespace tag

/** Values as their bytes. What is missing reads as empty. */
struct DataSet
{
  std::map<std::uint32_t, std::string>          values;
  std::map<std::uint32_t, std::vector<DataSet>> sequences;

  const std::string &
  Bytes(std::uint32_t tag) const;

  /** Without its padding. */
  std::string
  Text(std::uint32_t tag) const;

  /** None unless all are finite numbers. */
  std::vector<double>
  Decimals(std::uint32_t tag) const;

  double
  Decimal(std::uint32_t tag, double byDefault = 0) const;

  /** Of two or four bytes. */
  std::uint32_t
  Unsigned(std::uint32_t tag) const;

  const std::vector<DataSet> &
  Items(std::uint32_t tag) const;

  const DataSet &
  FirstItem(std::uint32_t tag) const;
};

/** Encodes little-endian elements, and keeps them in the order of their tags. */
struct DicomWriter
{
  bool                                 isImplicit = false;
  std::map<std::uint32_t, std::string> elements{};

  /** `kind` is the value representation. */
  void
  Set(std::uint32_t tag, const std::string & kind, std::string value);

  void
  SetWord(std::uint32_t tag, std::int64_t value);

  void
  SetDecimals(std::uint32_t tag, const std::vector<double> & values);

  /** The bytes of a file, which this gives its identity. */
  std::string
  File(const std::string & classUID, const std::string & instanceUID, const std::string & syntax);
};
} // namespace clreg
