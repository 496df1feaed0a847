#include "Compute/Text.h"
#include "Dicom/DerivedAttributes.h"
#include "Dicom/NewObject.h"
#include "Dicom/Source.h"
#include "Dicom/Volumes.h"
#include "IO/Axes.h"
#include "IO/DicomRegistration.h"
#include "IO/DicomSeries.h"
#include "clregPixelValue.h"

#include <cmath>

namespace clreg
{
namespace
{
// How values become stored integers. Whole numbers that fit are kept exactly.
struct Quantisation
{
  Quantisation(const double * first, std::size_t count, int bits, bool mayBeSigned)
    : bits(bits)
  {
    if (!std::all_of(first, first + count, [](double value) { return std::isfinite(value); }))
    {
      throw InputError("DICOM cannot hold values that are not finite");
    }
    const auto [lowest, highest] = std::minmax_element(first, first + count);
    const bool areWhole = std::all_of(first, first + count, [](double value) { return value == std::floor(value); });
    isSigned = *lowest < 0 && mayBeSigned;
    const double most = std::exp2(bits - (isSigned ? 1 : 0)) - 1;
    const double largest = std::max(-*lowest - (areWhole ? 1 : 0), *highest);
    // Rounded up to digits that a decimal string keeps.
    const double unit = std::pow(10, std::floor(std::log10(largest / most)) - 5);
    slope = largest <= 0 || (areWhole && largest <= most) ? 1 : std::ceil(largest / most / unit) * unit;
  }

  void
  Store(const double * values, std::size_t count, const DataSet & data) const
  {
    std::vector<Uint16> words(count * bits / 16);
    const double        highest = std::exp2(bits - (isSigned ? 1 : 0)) - 1;
    for (std::size_t n = 0; n < words.size(); ++n)
    {
      const auto stored = std::llrint(std::clamp(values[n * 16 / bits] / slope, isSigned ? -highest - 1 : 0, highest));
      words[n] = static_cast<Uint16>(static_cast<std::uint64_t>(stored) >> (n * 16 % bits));
    }
    for (const auto & [tag, value] : { std::pair(DCM_SamplesPerPixel, 1),
                                       { DCM_BitsAllocated, bits },
                                       { DCM_BitsStored, bits },
                                       { DCM_HighBit, bits - 1 },
                                       { DCM_PixelRepresentation, isSigned ? 1 : 0 } })
    {
      data.Set(tag, std::to_string(value));
    }
    if (data.item->putAndInsertUint16Array(DCM_PixelData, words.data(), words.size()).bad())
    {
      throw InputError("the image is too large for a DICOM file");
    }
  }

  int    bits;
  bool   isSigned = false;
  double slope = 1;
};

void
PlaceSlice(const Image & image, std::int64_t slice, const DataSet & data)
{
  const Vector spacing = image.view.indexToWorld.Scales();
  data.Set(DCM_ImagePositionPatient, NumbersOf(image.view.indexToWorld({ 0, 0, static_cast<double>(slice) })));
  data.Set(DCM_ImageOrientationPatient, OrientationOf(image.view.indexToWorld));
  data.Set(DCM_PixelSpacing, std::vector{ spacing[1], spacing[0] });
  data.Set(DCM_SliceThickness, std::vector{ spacing[2] });
  data.Set(DCM_SpacingBetweenSlices, std::vector{ spacing[2] });
  data.Set(DCM_Columns, std::to_string(image.view.region.size[0]));
  data.Set(DCM_Rows, std::to_string(image.view.region.size[1]));
}

// PS3.3, C.8.8.3. The dose joins the study of the images that it now lies on. It may have been transformed before.
void
MarkDose(DcmDataset &                        set,
         const DicomSource &                 study,
         const Chain &                       chain,
         const std::vector<DicomReference> & registrations)
{
  const DataSet data{ &set };
  set.convertToUTF8();
  for (const DcmTagKey & tag : data.Text(DCM_StudyInstanceUID) != study.study
                                 ? std::vector{ DCM_ReferencedStudySequence, DCM_ProcedureCodeSequence }
                                 : std::vector<DcmTagKey>())
  {
    set.findAndDeleteElement(tag);
  }
  JoinStudy(study, data);
  const std::string before = data.Text(DCM_SpatialTransformOfDose);
  data.Set(DCM_SpatialTransformOfDose, !IsRigid(chain) || before == "NON_RIGID" ? "NON_RIGID"
                                       : !chain.empty() || before == "RIGID"    ? "RIGID"
                                                                                : "NONE");
  for (const DicomReference & registration : registrations)
  {
    ReferTo(registration, data.Append(DCM_ReferencedSpatialRegistrationSequence));
  }
  for (const DcmTagKey & tag : { DCM_OperatorsName, DCM_Manufacturer })
  {
    data.Set(tag, data.Text(tag));
  }
}

// Only a dose of the type ERROR may be negative.
void
SaveDose(DcmDataset & set, const Image & dose, const std::filesystem::path & path)
{
  const DataSet       data{ &set };
  const AffineMap &   grid = dose.view.indexToWorld;
  const Quantisation  quantisation(HostData<double>(dose.pixels), dose.ValueCount(), 32,
                                   data.Text(DCM_DoseType) == "ERROR");
  std::vector<double> offsets(dose.view.region.size[2]);
  for (std::size_t z = 0; z < offsets.size(); ++z)
  {
    offsets[z] = std::copysign(grid.Scales()[2], grid.Determinant()) * static_cast<double>(z);
  }
  PlaceSlice(dose, 0, data);
  data.Set(DCM_NumberOfFrames, std::to_string(offsets.size()));
  set.putAndInsertTagKey(DCM_FrameIncrementPointer, DCM_GridFrameOffsetVector);
  data.Set(DCM_GridFrameOffsetVector, offsets);
  data.Set(DCM_DoseGridScaling, std::vector{ quantisation.slope });
  quantisation.Store(HostData<double>(dose.pixels), dose.ValueCount(), data);
  SaveInstance(set, 1, path);
}

// PET's slices each have a slope, since its frames differ by orders of magnitude.
void
SaveSlices(DcmDataset &                  set,
           const Image &                 values,
           std::int64_t                  volume,
           const Quantisation &          shared,
           const std::filesystem::path & folder)
{
  const DataSet     data{ &set };
  const bool        isPet = data.Text(DCM_Modality) == "PT";
  const Index &     size = values.view.region.size;
  const std::size_t count = size[0] * size[1];
  data.Set(DCM_AcquisitionNumber, std::to_string(volume + 1));
  for (std::int64_t n = volume * size[2]; n < (volume + 1) * size[2]; ++n)
  {
    const double *     slice = HostData<double>(values.pixels) + n * count;
    const Quantisation quantisation = isPet ? Quantisation(slice, count, 16, true) : shared;
    const std::string  number = std::to_string(n + 1);
    PlaceSlice(values, n % size[2], data);
    data.Set(DCM_RescaleSlope, std::vector{ quantisation.slope });
    data.Set(DCM_RescaleIntercept, "0");
    if (isPet)
    {
      data.Set(DCM_NumberOfSlices, std::to_string(size[2]));
      data.Set(DCM_ImageIndex, number);
    }
    quantisation.Store(slice, count, data);
    SaveInstance(set, n + 1,
                 folder / (std::string(5 - std::min<std::size_t>(number.size(), 5), '0') + number + ".dcm"));
  }
}
} // namespace

struct DerivedSeries::Source
{
  explicit Source(const std::string & argument)
    : chosen(argument)
    , series(chosen)
  {
  }

  ChosenFiles  chosen;
  DicomVolumes series;
};

DerivedSeries::DerivedSeries(const std::string & source, const Image & header)
{
  if (header.kind != PixelKind::Scalar)
  {
    throw InputError(source + ": only a dose or a series of grey images can be written as DICOM");
  }
  m_Source = std::make_shared<Source>(source);
  const AffineMap & grid = header.view.indexToWorld;
  const auto        column = [&](int n) { return Vector{ grid.rows[0][n], grid.rows[1][n], grid.rows[2][n] }; };
  if (ShearOf(IsOneFile() ? grid : MapOfColumns(column(0), column(1), CrossProduct(column(0), column(1)))) > 1e-4 ||
      std::max(header.view.region.size[0], header.view.region.size[1]) > 65535 || (IsOneFile() && header.volumes > 1))
  {
    throw InputError(
      "DICOM cannot hold a sheared grid, slices of more than 65535 pixels a side, or several doses in one");
  }
}

bool
DerivedSeries::IsOneFile() const
{
  return m_Source->chosen.files[0].data.Text(DCM_Modality) == "RTDOSE";
}

Image
DerivedSeries::InDicomSpace(Image grid) const
{
  grid.frameOfReference = grid.frameOfReference.empty() ? NewUID() : grid.frameOfReference;
  grid.dicom = grid.dicom && !grid.dicom->study.empty() ? grid.dicom : SourceOf(m_Source->chosen.files[0].data);
  return grid;
}

void
DerivedSeries::Write(const Image &                       image,
                     const Chain &                       toSource,
                     const std::vector<DicomReference> & registrations,
                     const std::filesystem::path &       folder,
                     const std::string &                 doseName) const
{
  const Image        values = image.As(PixelType::Float64);
  const Quantisation shared(HostData<double>(values.pixels), values.ValueCount(), 16, true);
  if (image.meaning.intent == Meaning::Labels && shared.slope != 1)
  {
    throw InputError("DICOM's 16 bits cannot hold these labels; write .nii.gz");
  }
  const DataSet &   first = m_Source->chosen.files[0].data;
  const std::string description = first.Text(DCM_SeriesDescription);
  const std::string series = NewUID();
  for (std::int64_t volume = 0; volume < image.volumes; ++volume)
  {
    const auto set =
      AttributesOutliving(m_Source->series.volumes.at(volume), LinearPartOf(toSource).Orientation().Transposed());
    const DataSet data{ set.get() };
    data.Set(DCM_FrameOfReferenceUID, image.frameOfReference);
    data.Set(DCM_SeriesInstanceUID, series);
    data.Set(DCM_SeriesNumber, std::to_string(first.Count(DCM_SeriesNumber) + 1000));
    data.Set(DCM_SeriesDescription, description.size() > 53 ? description : Trimmed(description + " registered"));
    data.Set(DCM_DerivationDescription, "Resampled by CLRegistration");
    IsOneFile() ? MarkDose(*set, *image.dicom, toSource, registrations) : void();
    IsOneFile() ? SaveDose(*set, values, folder / doseName) : SaveSlices(*set, values, volume, shared, folder);
  }
}
} // namespace clreg
