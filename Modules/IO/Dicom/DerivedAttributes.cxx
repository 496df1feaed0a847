#include "Dicom/DerivedAttributes.h"
#include "Dicom/NewObject.h"

#include <dcmtk/dcmdata/dcuid.h>
#include <map>
#include <set>

namespace clreg
{
namespace
{
using Tags = std::set<DcmTagKey>;

// What describes the patient, the study and the acquisition stays. What describes a slice, its pixels or its place
// goes.
bool
OutlivesResampling(const DcmTagKey & tag, bool isEnhanced)
{
  static const Tags kept{ DCM_StudyInstanceUID,
                          DCM_StudyID,
                          DCM_Laterality,
                          DCM_PositionReferenceIndicator,
                          DCM_TemporalPositionIdentifier,
                          DCM_NumberOfTemporalPositions,
                          DCM_TemporalResolution,
                          DCM_CorrectedImage,
                          DCM_BurnedInAnnotation,
                          DCM_WindowCenter,
                          DCM_WindowWidth,
                          DCM_VOILUTFunction,
                          DCM_VOILUTSequence,
                          DCM_RescaleType,
                          DCM_LossyImageCompression,
                          DCM_LossyImageCompressionRatio,
                          DCM_LossyImageCompressionMethod };
  static const Tags dropped{ DCM_InstanceCreationDate,
                             DCM_InstanceCreationTime,
                             DCM_InstanceCreatorUID,
                             DCM_ReferencedImageSequence,
                             DCM_SourceImageSequence,
                             DCM_ReferencedSeriesSequence,
                             DCM_DerivationCodeSequence,
                             DCM_GantryDetectorTilt,
                             DCM_ImagerPixelSpacing,
                             DCM_NominalScannedPixelSpacing,
                             DCM_ReconstructionDiameter,
                             DCM_TableHeight,
                             DCM_InPlanePhaseEncodingDirection,
                             DCM_AcquisitionMatrix,
                             DCM_SequenceOfUltrasoundRegions,
                             DCM_DataCollectionCenterPatient,
                             DCM_ReconstructionTargetCenterPatient,
                             DCM_DiffusionBMatrixSequence,
                             DCM_RealWorldValueMappingSequence,
                             DCM_FrameTime,
                             DCM_NormalizationPoint,
                             DCM_DVHSequence,
                             DCM_DVHNormalizationPoint,
                             DCM_DVHNormalizationDoseValue,
                             DCM_ReferencedStructureSetSequence };
  static const Tags places{ { 0x0020, 0 }, { 0x0028, 0 }, { 0x0062, 0 }, { 0x0088, 0 },
                            { 0x0400, 0 }, { 0x2050, 0 }, { 0x3006, 0 } };
  const Uint16      group = tag.getGroup();
  const bool isOfShutter = group == 0x0018 && tag.getElement() >= 0x1600 && tag.getElement() < 0x1800; // Or collimator.
  const bool isOfEnhanced = isEnhanced && group <= 0x0018 && group != 0x0010 && tag.getElement() >= 0x9000;
  return kept.count(tag) > 0 || (group >= 8 && group < 0x5000 && places.count({ group, 0 }) == 0 &&
                                 tag.getElement() != 0 && dropped.count(tag) == 0 && !isOfShutter && !isOfEnhanced);
}

// A volume's time is that of its first slice. Anything else that differs among its slices is true of no new one.
bool
IsSharedBy(const std::vector<DicomSlice> & volume, const DcmTagKey & tag)
{
  static const Tags ofFirst{ DCM_AcquisitionDate, DCM_AcquisitionTime, DCM_AcquisitionDateTime, DCM_ContentDate,
                             DCM_ContentTime,     DCM_TriggerTime,     DCM_FrameReferenceTime,  DCM_ActualFrameDuration,
                             DCM_DecayFactor,     DCM_WindowCenter,    DCM_WindowWidth };
  const std::string text = volume[0].file->data.Text(tag);
  return ofFirst.count(tag) > 0 ||
         std::all_of(volume.begin(), volume.end(),
                     [&](const DicomSlice & slice) { return slice.file->data.Text(tag) == text; });
}

// An enhanced image has in its frames' groups what a classic one has at the top.
void
LiftFromGroups(const DicomSlice & slice, const DataSet & data)
{
  const auto group = [&](const DcmTagKey & tag) { return slice.file->data.Group(tag, slice.frame); };
  const auto lift = [&](const DataSet & from, const DcmTagKey & tag, const DcmTagKey & as)
  { from.Text(tag).empty() ? void() : data.Set(as, from.Text(tag)); };
  for (const auto & [holder, tags] : std::map<DcmTagKey, Tags>{
         { DCM_MRTimingAndRelatedParametersSequence, { DCM_RepetitionTime, DCM_FlipAngle, DCM_EchoTrainLength } },
         { DCM_MRDiffusionSequence, { DCM_DiffusionBValue } },
         { DCM_CTXRayDetailsSequence, { DCM_KVP } },
         { DCM_FrameVOILUTSequence, { DCM_WindowCenter, DCM_WindowWidth } },
         { DCM_PixelValueTransformationSequence, { DCM_RescaleType } } })
  {
    std::for_each(tags.begin(), tags.end(), [&, from = group(holder)](const DcmTagKey & tag) { lift(from, tag, tag); });
  }
  lift(group(DCM_MRDiffusionSequence).FirstItem(DCM_DiffusionGradientDirectionSequence),
       DCM_DiffusionGradientOrientation, DCM_DiffusionGradientOrientation);
  lift(group(DCM_FrameContentSequence), DCM_TemporalPositionIndex, DCM_TemporalPositionIdentifier);
  if (const std::string when = group(DCM_FrameContentSequence).Text(DCM_FrameAcquisitionDateTime); when.size() >= 14)
  {
    data.Set(DCM_AcquisitionDateTime, when);
    data.Set(DCM_AcquisitionTime, when.substr(8, when.find_first_of("+-") - 8));
  }
  slice.echo[0] > 0 ? data.Set(DCM_EchoTime, std::vector{ slice.echo[0] }) : void();
}

// The class, and what it requires, of which an empty value says that it is not known. Others become secondary captures.
void
SetClass(const DataSet & data, bool isEnhanced)
{
  using Required = std::map<DcmTagKey, std::string>;
  static const std::map<std::string, std::pair<std::string, Required>> classes{
    { "CT",
      { UID_CTImageStorage,
        { { DCM_ImageType, "DERIVED\\SECONDARY\\AXIAL" }, { DCM_KVP, "" }, { DCM_PatientPosition, "" } } } },
    { "MR",
      { UID_MRImageStorage,
        { { DCM_ImageType, "DERIVED\\SECONDARY\\OTHER" },
          { DCM_ScanningSequence, "RM" },
          { DCM_SequenceVariant, "NONE" },
          { DCM_ScanOptions, "" },
          { DCM_MRAcquisitionType, "" },
          { DCM_RepetitionTime, "" },
          { DCM_EchoTime, "" },
          { DCM_EchoTrainLength, "" },
          { DCM_PatientPosition, "" } } } },
    { "PT", { UID_PositronEmissionTomographyImageStorage, { { DCM_ImageType, "DERIVED\\PRIMARY" } } } },
    { "RTDOSE", { UID_RTDoseStorage, { { DCM_ImageType, "DERIVED\\SECONDARY" } } } },
    { "",
      { UID_SecondaryCaptureImageStorage,
        { { DCM_ImageType, "DERIVED\\SECONDARY" }, { DCM_ConversionType, "WSD" }, { DCM_RescaleType, "US" } } } }
  };
  const std::string modality = data.Text(DCM_Modality);
  const auto & [uid, required] =
    classes.at(classes.count(modality) > 0 && !(isEnhanced && modality == "PT") ? modality : "");
  data.Set(DCM_SOPClassUID, uid);
  data.item->findAndDeleteElement(DCM_ImageType);
  for (const auto & [tag, value] : required)
  {
    data.Text(tag).empty() ? data.Set(tag, value) : void();
  }
  data.Set(DCM_PositionReferenceIndicator, data.Text(DCM_PositionReferenceIndicator));
}
} // namespace

std::unique_ptr<DcmDataset>
AttributesOutliving(const std::vector<DicomSlice> & volume, const AffineMap & turn)
{
  const bool    isEnhanced = volume[0].frame.item != nullptr;
  DcmItem &     source = *volume[0].file->data.item;
  auto          set = std::make_unique<DcmDataset>();
  const DataSet data{ set.get() };
  for (unsigned long n = 0; n < source.card(); ++n)
  {
    if (const DcmTagKey tag = source.getElement(n)->getTag();
        tag.getGroup() % 2 == 0 && OutlivesResampling(tag, isEnhanced) && IsSharedBy(volume, tag))
    {
      source.findAndInsertCopyOfElement(tag, set.get());
    }
  }
  RemovePrivateElements(*set);
  isEnhanced ? LiftFromGroups(volume[0], data) : void();
  if (const std::vector<double> g = data.Numbers(DCM_DiffusionGradientOrientation); g.size() == 3)
  {
    const Vector turned = turn({ g[0], g[1], g[2] });
    data.Set(DCM_DiffusionGradientOrientation, std::vector(turned.begin(), turned.end()));
  }
  const bool isInverted = volume[0].file->data.Text(DCM_PhotometricInterpretation) == "MONOCHROME1";
  data.Set(DCM_PhotometricInterpretation, isInverted ? "MONOCHROME1" : "MONOCHROME2");
  SetClass(data, isEnhanced);
  return set;
}
} // namespace clreg
