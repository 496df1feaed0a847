#include "Dicom/NewObject.h"

#include "Dicom/Source.h"
#include "IO/Outputs.h"

#include <dcmtk/dcmdata/dcvrda.h>
#include <dcmtk/dcmdata/dcvrtm.h>
#include <random>
#include <set>

namespace clreg
{
// PS3.5, B.2: a random number below 2^128. DCMTK's own would hold the machine's identity.
std::string
NewUID()
{
  std::random_device source;
  std::string        uid = "2.25.1";
  std::generate_n(std::back_inserter(uid), 37, [&] { return static_cast<char>('0' + source() % 10); });
  return uid;
}

NewObject::NewObject(const Image & like, const char * sopClass, const char * modality, const std::string & description)
{
  OFString text;
  DcmDate::getCurrentDate(text);
  date.assign(text.begin(), text.end());
  DcmTime::getCurrentTime(text);
  time.assign(text.begin(), text.end());
  JoinStudy(*like.dicom, data);
  for (const auto & [tag, value] : std::map<DcmTagKey, std::string>{ { DCM_SOPClassUID, sopClass },
                                                                     { DCM_Modality, modality },
                                                                     { DCM_SeriesInstanceUID, NewUID() },
                                                                     { DCM_SeriesNumber, "1000" },
                                                                     { DCM_SeriesDescription, description },
                                                                     { DCM_FrameOfReferenceUID, like.frameOfReference },
                                                                     { DCM_PositionReferenceIndicator, "" },
                                                                     { DCM_Manufacturer, OurName },
                                                                     { DCM_ManufacturerModelName, "clreg" },
                                                                     { DCM_DeviceSerialNumber, "0" },
                                                                     { DCM_SoftwareVersions, CLREG_VERSION } })
  {
    data.Set(tag, value);
  }
}

void
NewObject::IdentifyContent(const std::string & label) const
{
  data.Set(DCM_ContentDate, date);
  data.Set(DCM_ContentTime, time);
  data.Set(DCM_ContentLabel, label);
  data.Set(DCM_ContentDescription, data.Text(DCM_SeriesDescription));
  data.Set(DCM_ContentCreatorName, "");
}

void
NewObject::ListReferences(const std::vector<const DicomSource *> & sources) const
{
  std::set<std::string> listed;
  for (const DicomSource * source : sources)
  {
    if (source == nullptr || source->slices.empty() || listed.count(source->slices[0].reference.instance) > 0)
    {
      continue;
    }
    const bool    isOwn = source->study == data.Text(DCM_StudyInstanceUID);
    const DataSet study = isOwn ? data : data.Append(DCM_StudiesContainingOtherReferencedInstancesSequence);
    const DataSet series = study.Append(DCM_ReferencedSeriesSequence);
    study.Set(DCM_StudyInstanceUID, source->study);
    series.Set(DCM_SeriesInstanceUID, source->series);
    for (const auto & [reference, place] : source->slices)
    {
      if (listed.insert(reference.instance).second)
      {
        ReferTo({ reference.sopClass, reference.instance }, series.Append(DCM_ReferencedInstanceSequence));
      }
    }
  }
}

DicomReference
SaveInstance(DcmDataset & set, std::int64_t number, const std::filesystem::path & path)
{
  const DataSet data{ &set };
  data.Set(DCM_InstanceNumber, std::to_string(number));
  data.Set(DCM_SOPInstanceUID, NewUID());
  // A long contour, or a long list of a dose's offsets, fits only where lengths have 32 bits.
  const auto syntax = data.Text(DCM_Modality).rfind("RT", 0) == 0 ? EXS_LittleEndianImplicit : EXS_LittleEndianExplicit;
  WatchingTheDisk(
    [&]
    {
      const OFCondition outcome = DcmFileFormat(&set).saveFile(path.string().c_str(), syntax);
      outcome.good() ? void() : throw std::runtime_error(outcome.text());
    });
  return { data.Text(DCM_SOPClassUID), data.Text(DCM_SOPInstanceUID) };
}

void
ReferTo(const DicomReference & reference, const DataSet & item)
{
  item.Set(DCM_ReferencedSOPClassUID, reference.sopClass);
  item.Set(DCM_ReferencedSOPInstanceUID, reference.instance);
  reference.frame > 0 ? item.Set(DCM_ReferencedFrameNumber, std::to_string(reference.frame)) : void();
}

void
SetCode(const Code & code, const DataSet & item)
{
  item.Set(code.value.size() > 16 ? DCM_LongCodeValue : DCM_CodeValue, AsLongString(code.value));
  item.Set(DCM_CodingSchemeDesignator, AsLongString(code.scheme.substr(0, 16)));
  item.Set(DCM_CodeMeaning, AsLongString(code.meaning));
}

std::vector<double>
OrientationOf(const AffineMap & indexToWorld)
{
  const auto axes = (indexToWorld * AffineMap::Scaling(indexToWorld.Scales()).Inverse()).rows;
  return { axes[0][0], axes[1][0], axes[2][0], axes[0][1], axes[1][1], axes[2][1] };
}

std::vector<double>
NumbersOf(const Vector & vector)
{
  return { vector.begin(), vector.end() };
}

std::string
AsLongString(std::string text)
{
  std::size_t end = std::min<std::size_t>(text.size(), 64);
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80) // Within a letter of several bytes.
  {
    --end;
  }
  text.resize(end);
  std::replace_if(
    text.begin(), text.end(), [](unsigned char c) { return c == '\\' || c < ' '; }, ' ');
  return text;
}

void
RemovePrivateElements(DcmItem & item)
{
  for (unsigned long n = item.card(); n-- > 0;)
  {
    const DcmTagKey tag = item.getElement(n)->getTag();
    for (const DataSet & inner : DataSet{ &item }.Items(tag))
    {
      RemovePrivateElements(*inner.item);
    }
    tag.getGroup() % 2 == 1 ? void(item.findAndDeleteElement(tag)) : void();
  }
}
} // namespace clreg
