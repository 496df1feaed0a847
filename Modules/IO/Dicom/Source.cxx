#include "Dicom/Source.h"

#include "Compute/Text.h"

namespace clreg
{
namespace
{
// With whether the standard requires each, even if it is empty.
const std::map<DcmTagKey, bool> PatientAndStudy{
  { DCM_PatientName, true },      { DCM_PatientID, true },       { DCM_IssuerOfPatientID, false },
  { DCM_PatientBirthDate, true }, { DCM_PatientSex, true },      { DCM_StudyInstanceUID, true },
  { DCM_StudyDate, true },        { DCM_StudyTime, true },       { DCM_ReferringPhysicianName, true },
  { DCM_StudyID, true },          { DCM_AccessionNumber, true }, { DCM_StudyDescription, false }
};
} // namespace

std::shared_ptr<DicomSource>
SourceOf(const DataSet & data)
{
  DcmDataset    set;
  const DataSet text{ &set };
  for (const DcmTagKey & tag : { DCM_SpecificCharacterSet, DCM_SeriesDescription })
  {
    text.Set(tag, data.Text(tag));
  }
  for (const auto & [tag, isRequired] : PatientAndStudy)
  {
    text.Set(tag, data.Text(tag));
  }
  set.convertToUTF8();

  const auto after = [](const std::string & before, const std::string & word)
  { return word.empty() ? "" : before + word; };
  const std::string date = data.Text(data.Text(DCM_SeriesDate).empty() ? DCM_StudyDate : DCM_SeriesDate);
  DicomSource       source{ text.Text(DCM_PatientID), text.Text(DCM_PatientName), text.Text(DCM_StudyInstanceUID),
                      data.Text(DCM_SeriesInstanceUID),
                      data.Text(DCM_Modality) + after(" series ", data.Text(DCM_SeriesNumber)) +
                        after(", ", text.Text(DCM_SeriesDescription)) + after(", of ", date) };
  for (const auto & [tag, isRequired] : PatientAndStudy)
  {
    source.ofPatientAndStudy[tag.hash()] = text.Text(tag);
  }
  return std::make_shared<DicomSource>(source);
}

bool
DicomSource::IsAmong(const std::set<std::string> & instances) const
{
  const auto isListed = [&](const std::string & uid) { return instances.count(uid) > 0; };
  return std::any_of(drawnOn.begin(), drawnOn.end(), isListed) ||
         std::any_of(slices.begin(), slices.end(),
                     [&](const ScannedSlice & one) { return isListed(one.reference.instance); });
}

void
JoinStudy(const DicomSource & source, const DataSet & data)
{
  data.Set(DCM_SpecificCharacterSet, "ISO_IR 192");
  for (const auto & [tag, isRequired] : PatientAndStudy)
  {
    const std::string & text = source.ofPatientAndStudy.at(tag.hash());
    isRequired || !text.empty() ? data.Set(tag, text) : void(data.item->findAndDeleteElement(tag));
  }
}

void
CheckPatient(const std::string & name,
             const DicomSource * source,
             const std::string & otherName,
             const DicomSource * other)
{
  if (source == nullptr || other == nullptr)
  {
    return;
  }
  // Systems spell one name in several ways, so names count only for want of an ID.
  const bool        haveIds = !source->patientId.empty() && !other->patientId.empty();
  const std::string own = haveIds ? source->patientId : Trimmed(source->patientName, " ^");
  const std::string others = haveIds ? other->patientId : Trimmed(other->patientName, " ^");
  if (!own.empty() && !others.empty() && Lowercase(own) != Lowercase(others))
  {
    throw InputError(name + ": is of the patient " + own + ", but " + otherName + " is of " + others);
  }
}
} // namespace clreg
