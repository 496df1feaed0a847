#include "Compute/Text.h"
#include "Dicom/Survey.h"
#include "IO/Axes.h"
#include "IO/DicomSeries.h"
#include "Images/BinaryHeader.h"
#include "clregPixelValue.h"

#include <cmath>
#include <random>
#include <set>

namespace clreg
{
namespace
{
// PS3.5, B.2: a random number below 2^128.
std::string
NewUID()
{
  std::random_device source;
  std::string        uid = "2.25.1";
  std::generate_n(std::back_inserter(uid), 37, [&] { return static_cast<char>('0' + source() % 10); });
  return uid;
}

// What describes the patient, the study and the acquisition stays. What describes one slice, its pixels or its place
// goes.
bool
OutlivesResampling(std::uint32_t key)
{
  static const std::set<std::uint32_t> kept{ 0x0020000D, 0x00200010, 0x00200060, 0x00201040, 0x00280051, 0x00280301,
                                             0x00281050, 0x00281051, 0x00281054, 0x00282110, 0x00282112, 0x00282114 };
  static const std::set<std::uint32_t> dropped{ 0x00080012, 0x00080013, 0x00080014, 0x00081140, 0x00082112,
                                                0x00089215, 0x00181120, 0x00181164, 0x00880200, 0x30040008,
                                                0x30040050, 0x30040040, 0x30040042 };
  const std::uint32_t                  group = key >> 16U;
  return kept.count(key) > 0 || (group % 2 == 0 && group >= 8 && group < 0x5000 && group != 0x20 && group != 0x28 &&
                                 group != 0x3006 && key % 0x10000 != 0 && dropped.count(key) == 0);
}

std::string
ClassOf(const std::string & modality)
{
  static const std::map<std::string, std::string> classes{
    { "CT", "2" }, { "MR", "4" }, { "PT", "128" }, { "RTDOSE", "481.2" }
  };
  return "1.2.840.10008.5.1.4.1.1." +
         (classes.count(modality) > 0 ? classes.at(modality) : "7"); // Or secondary capture.
}

// How values become stored integers. Whole numbers that fit are kept exactly.
struct Quantisation
{
  Quantisation(const Image & values, bool isDose)
  {
    const double * first = HostData<double>(values.pixels);
    const double * end = first + values.ValueCount();
    if (!std::all_of(first, end, [](double value) { return std::isfinite(value); }))
    {
      throw InputError("DICOM cannot hold values that are not finite");
    }
    const auto [lowest, highest] = std::minmax_element(first, end);
    const bool areWhole = std::all_of(first, end, [](double value) { return value == std::floor(value); });
    isSigned = *lowest < 0 && !isDose;
    const double most = isDose ? 4e9 : isSigned ? 32767 : 65535;
    const double largest = std::max(-*lowest - (areWhole ? 1 : 0), *highest);
    // Rounded up to digits that a decimal string keeps.
    const double unit = std::pow(10, std::floor(std::log10(largest / most)) - 5);
    slope = largest <= 0 || (areWhole && largest <= most && !isDose) ? 1 : std::ceil(largest / most / unit) * unit;
  }

  template <typename TStored>
  std::string
  Stored(const double * values, std::size_t count) const
  {
    std::vector<TStored> stored(count);
    std::transform(values, values + count, stored.begin(),
                   [this](double value) { return Saturate<TStored>(std::rint(value / slope)); });
    return { reinterpret_cast<const char *>(stored.data()), count * sizeof(TStored) };
  }

  bool   isSigned = false;
  double slope = 1;
};

void
DescribePixels(const Image & image, int bits, bool isSigned, DicomWriter & writer)
{
  const auto & rows = image.view.indexToWorld.rows;
  const Vector spacing = image.view.indexToWorld.Scales();
  writer.SetDecimals(tag::Orientation, { rows[0][0] / spacing[0], rows[1][0] / spacing[0], rows[2][0] / spacing[0],
                                         rows[0][1] / spacing[1], rows[1][1] / spacing[1], rows[2][1] / spacing[1] });
  writer.SetDecimals(tag::PixelSpacing, { spacing[1], spacing[0] });
  writer.SetDecimals(tag::SliceThickness, { spacing[2] });
  writer.SetDecimals(tag::SpacingBetweenSlices, { spacing[2] });
  writer.Set(tag::Photometric, "CS", "MONOCHROME2");
  for (const auto & [key, value] :
       std::map<std::uint32_t, std::int64_t>{ { tag::SamplesPerPixel, 1 },
                                              { tag::Rows, image.view.region.size[1] },
                                              { tag::Columns, image.view.region.size[0] },
                                              { tag::BitsAllocated, bits },
                                              { tag::BitsStored, bits },
                                              { tag::HighBit, bits - 1 },
                                              { tag::PixelRepresentation, isSigned ? 1 : 0 } })
  {
    writer.SetWord(key, value);
  }
}

void
PlaceAt(const Image & image, std::int64_t slice, DicomWriter & writer)
{
  const Vector corner = image.view.indexToWorld({ 0, 0, static_cast<double>(slice) });
  writer.SetDecimals(tag::Position, { corner.begin(), corner.end() });
}

void
DescribeDose(const Image & dose, const Quantisation & quantisation, DicomWriter & writer)
{
  const AffineMap &   grid = dose.view.indexToWorld;
  std::vector<double> offsets(dose.view.region.size[2]);
  for (std::int64_t z = 0; z < dose.view.region.size[2]; ++z)
  {
    offsets[z] = std::copysign(grid.Scales()[2], grid.Determinant()) * static_cast<double>(z) + 0.0;
  }
  PlaceAt(dose, 0, writer);
  writer.Set(tag::InstanceNumber, "IS", "1");
  writer.Set(tag::Frames, "IS", std::to_string(offsets.size()));
  writer.Set(tag::FrameIncrement, "AT", BytesOfNumber(std::uint32_t{ 0x000C3004 }));
  writer.SetDecimals(tag::FrameOffsets, offsets);
  writer.SetDecimals(tag::DoseScaling, { quantisation.slope });
  writer.Set(tag::PixelData, "OW",
             quantisation.Stored<std::uint32_t>(HostData<double>(dose.pixels), dose.ValueCount()));
}
} // namespace

DerivedSeries::DerivedSeries(const std::string & source, const std::string & reference, const Image & header)
{
  const DicomFile file = Naming(source, [&] { return ChosenFiles(source).files.front(); });
  m_Modality = file.facts.data.Text(tag::Modality);
  const AffineMap & grid = header.view.indexToWorld;
  const auto        column = [&](int n) { return Vector{ grid.rows[0][n], grid.rows[1][n], grid.rows[2][n] }; };
  const Index &     size = header.view.region.size;
  if (!file.facts.isWalked || file.IsStructureSet() || file.facts.data.Unsigned(tag::SamplesPerPixel) > 1 ||
      (IsOneFile() && header.volumes > 1))
  {
    throw InputError(
      source +
      ": only a dose, or a series of grey images that is little-endian and not deflated, can be written as DICOM");
  }
  if (ShearOf(IsOneFile() ? grid : MapOfColumns(column(0), column(1), CrossProduct(column(0), column(1)))) > 1e-4 ||
      std::max(size[0], size[1]) > 65535)
  {
    throw InputError(reference + ": DICOM cannot hold a sheared grid, or slices of more than 65535 pixels a side");
  }
  DicomWriter writer{ m_IsImplicit = file.facts.isImplicit };
  InspectDicom(file.path, &m_Elements);
  std::copy_if(m_Elements.begin(), m_Elements.end(), std::inserter(writer.elements, writer.elements.end()),
               [](const auto & element) { return OutlivesResampling(element.first); });
  const std::string frame =
    NamesDicom(reference) ? ChosenFiles(reference).files.front().facts.data.Text(tag::FrameOfReference) : "";
  writer.Set(tag::FrameOfReference, "UI", frame.empty() ? NewUID() : frame);
  writer.Set(tag::SeriesUID, "UI", NewUID());
  writer.Set(tag::SeriesNumber, "IS",
             Figure(std::clamp(file.facts.data.Decimal(tag::SeriesNumber), 0.0, 1e9) + 1000, 0));
  const std::string description = file.facts.data.Text(tag::SeriesDescription);
  writer.Set(tag::SeriesDescription, "LO",
             description.size() > 53 ? description : Trimmed(description + " registered"));
  writer.Set(tag::ImageType, "CS",
             m_Modality == "PT"   ? "DERIVED\\PRIMARY"
             : m_Modality == "CT" ? "DERIVED\\SECONDARY\\AXIAL"
                                  : "DERIVED\\SECONDARY\\OTHER");
  writer.Set(0x00082111, "ST", "Resampled by CLRegistration"); // Derivation description.
  m_Elements = writer.elements;
}

void
DerivedSeries::Encode(const Image &                                                         image,
                      const std::function<void(const std::string &, const std::string &)> & take) const
{
  const Image        values = image.As(PixelType::Float64);
  const Quantisation quantisation(values, IsOneFile());
  DicomWriter        writer{ m_IsImplicit, m_Elements };
  DescribePixels(image, IsOneFile() ? 32 : 16, quantisation.isSigned, writer);
  const auto file = [&]
  { return writer.File(ClassOf(m_Modality), NewUID(), m_IsImplicit ? ImplicitSyntax : ExplicitSyntax); };
  if (IsOneFile())
  {
    DescribeDose(values, quantisation, writer);
    take("dose.dcm", file());
    return;
  }
  writer.SetDecimals(tag::Slope, { quantisation.slope });
  writer.SetDecimals(tag::Intercept, { 0 });
  const Index &     size = image.view.region.size;
  const std::size_t count = size[0] * size[1];
  for (std::int64_t n = 0; n < size[2] * image.volumes; ++n)
  {
    const std::string number = std::to_string(n + 1);
    PlaceAt(image, n % size[2], writer);
    writer.Set(tag::InstanceNumber, "IS", number);
    writer.Set(tag::AcquisitionNumber, "IS", std::to_string(n / size[2] + 1));
    if (const std::int64_t volume = n / size[2];
        image.volumes > 1) // The clock starts at midnight, since only the step is known.
    {
      const double seconds = std::fmod(image.volumeSpacing * static_cast<double>(volume), 86400);
      const double clock =
        1e6 + 1e4 * std::floor(seconds / 3600) + 100 * std::fmod(std::floor(seconds / 60), 60) + std::fmod(seconds, 60);
      writer.Set(tag::AcquisitionTime, "TM", Figure(clock, 4).substr(1));
    }
    if (m_Modality == "PT")
    {
      writer.SetWord(0x00540081, size[2]); // Number of slices.
      writer.SetWord(0x00541330, n + 1);   // Image index.
    }
    const double * slice = HostData<double>(values.pixels) + n * count;
    writer.Set(tag::PixelData, "OW",
               quantisation.isSigned ? quantisation.Stored<std::int16_t>(slice, count)
                                     : quantisation.Stored<std::uint16_t>(slice, count));
    take(std::string(std::max<std::size_t>(number.size(), 5) - number.size(), '0') + number + ".dcm", file());
  }
}
} // namespace clreg
