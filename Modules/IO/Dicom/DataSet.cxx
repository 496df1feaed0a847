#include "Dicom/DataSet.h"

#include "Compute/Text.h"
#include "IO/NumberTable.h"
#include "IO/Reading.h"

#include <dcmtk/dcmdata/dcmetinf.h>
#include <dcmtk/dcmdata/dcrledrg.h>
#include <dcmtk/dcmdata/dcuid.h>
#include <dcmtk/dcmjpeg/djdecode.h>
#include <dcmtk/dcmjpls/djdecode.h>
#include <fstream>

namespace clreg
{
namespace
{
bool
SetUpDcmtk()
{
  OFLog::getLogger("dcmtk").setLogLevel(dcmtk::log4cplus::OFF_LOG_LEVEL);
  dcmEnableUnknownVRConversion.set(OFTrue);
  DcmRLEDecoderRegistration::registerCodecs();
  DJDecoderRegistration::registerCodecs();
  DJLSDecoderRegistration::registerCodecs();
  return true;
}
} // namespace

std::string
DataSet::Text(const DcmTagKey & tag) const
{
  const char * text = nullptr; // DCMTK's way of joining values takes quadratic time, so only numbers go through it.
  OFString     numbers;
  if (item != nullptr && item->findAndGetString(tag, text).bad())
  {
    item->findAndGetOFStringArray(tag, numbers);
  }
  return Trimmed(text != nullptr ? text : numbers.c_str());
}

std::string
DataSet::Bytes(const DcmTagKey & tag) const
{
  DcmElement * element = nullptr;
  std::string  bytes(item != nullptr && item->findAndGetElement(tag, element).good() ? element->getLength() : 0, 0);
  return !bytes.empty() && element->getPartialValue(bytes.data(), 0, bytes.size()).good() ? bytes : "";
}

std::vector<double>
DataSet::Numbers(const DcmTagKey & tag) const
{
  std::vector<double> numbers;
  std::istringstream  words(Text(tag));
  for (std::string word; std::getline(words, word, '\\');)
  {
    const std::optional<double> number = NumberIn(Trimmed(word));
    if (!number)
    {
      return {};
    }
    numbers.push_back(*number);
  }
  return numbers;
}

double
DataSet::Number(const DcmTagKey & tag, double byDefault) const
{
  const std::vector<double> numbers = Numbers(tag);
  return numbers.empty() ? byDefault : numbers[0];
}

int
DataSet::Count(const DcmTagKey & tag, int byDefault) const
{
  return static_cast<int>(std::clamp(Number(tag, byDefault), 0.0, 0x1p30));
}

std::vector<DataSet>
DataSet::Items(const DcmTagKey & tag) const
{
  std::vector<DataSet> items;
  DcmSequenceOfItems * sequence = nullptr;
  if (item != nullptr && item->findAndGetSequence(tag, sequence).good())
  {
    for (DcmObject * next = nullptr; (next = sequence->nextInContainer(next)) != nullptr;)
    {
      items.push_back({ static_cast<DcmItem *>(next) });
    }
  }
  return items;
}

DataSet
DataSet::FirstItem(const DcmTagKey & tag) const
{
  DataSet first;
  return item != nullptr && item->findAndGetSequenceItem(tag, first.item).good() ? first : DataSet();
}

DataSet
DataSet::Append(const DcmTagKey & tag) const
{
  constexpr long atTheEnd = -2;
  DataSet        added;
  return item->findOrCreateSequenceItem(tag, added.item, atTheEnd).good()
           ? added
           : throw std::runtime_error(std::string("DCMTK cannot add to ") + DcmTag(tag).getTagName());
}

DataSet
DataSet::Group(const DcmTagKey & tag, DataSet frame) const
{
  const DataSet own = frame.FirstItem(tag);
  const DataSet shared = FirstItem(DCM_SharedFunctionalGroupsSequence).FirstItem(tag);
  return own.item != nullptr ? own : shared.item != nullptr ? shared : *this;
}

void
DataSet::Set(const DcmTagKey & tag, const std::string & text) const
{
  item->putAndInsertString(tag, text.c_str());
}

// A decimal string has at most 16 letters.
void
DataSet::Set(const DcmTagKey & tag, const std::vector<double> & numbers) const
{
  std::ostringstream text;
  for (const double & number : numbers)
  {
    text << (&number == numbers.data() ? "" : "\\") << std::setprecision(10) << number + 0.0;
  }
  Set(tag, text.str());
}

// Without its preamble, a file starts with an element of group 2 or 8.
bool
DicomFile::Recognizes(const std::string & path)
{
  std::string start(132, 0);
  std::ifstream(path, std::ios::binary).read(start.data(), 132);
  return start.substr(128) == "DICM" || ((start[0] == 2 || start[0] == 8) && start[1] == 0 && start[3] == 0);
}

DicomFile::DicomFile(std::string file)
  : path(std::move(file))
  , owner(std::make_shared<DcmFileFormat>())
{
  [[maybe_unused]] static const bool isSetUp = SetUpDcmtk();
  const FileBeingRead                reading(path);
  isDamaged = Recognizes(path) && owner->loadFile(path.c_str()).bad();
  data.item = owner->getDataset();
  for (const DcmTagKey & tag : { DCM_PixelData, DCM_FloatPixelData, DCM_DoubleFloatPixelData })
  {
    pixels != nullptr || data.item->findAndGetElement(tag, pixels).good() ? void() : void(pixels = nullptr);
  }
  // A file that is cut between two elements parses well.
  const std::string kind = DataSet{ owner->getMetaInfo() }.Text(DCM_MediaStorageSOPClassUID);
  isDamaged = isDamaged || (pixels == nullptr &&
                            (dcmIsImageStorageSOPClassUID(kind.c_str()) || data.item->tagExists(DCM_BitsAllocated)));
}
} // namespace clreg
