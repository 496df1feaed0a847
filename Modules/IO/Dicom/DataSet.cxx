#include "Dicom/DataSet.h"

#include "Compute/Text.h"
#include "IO/NumberTable.h"
#include "Images/BinaryHeader.h"

namespace clreg
{
namespace
{
template <typename TValue>
const TValue &
ValueOrEmpty(const std::map<std::uint32_t, TValue> & map, std::uint32_t tag)
{
  static const TValue none;
  const auto          found = map.find(tag);
  return found != map.end() ? found->second : none;
}

std::string
AllElementsOf(const DicomWriter & writer)
{
  std::string bytes;
  for (const auto & [tag, element] : writer.elements)
  {
    bytes += element;
  }
  return bytes;
}
} // namespace

const std::string &
DataSet::Bytes(std::uint32_t tag) const
{
  return ValueOrEmpty(values, tag);
}

std::string
DataSet::Text(std::uint32_t tag) const
{
  return Trimmed(Bytes(tag).substr(0, Bytes(tag).find('\0')), " ");
}

std::vector<double>
DataSet::Decimals(std::uint32_t tag) const
{
  std::istringstream  text(Text(tag));
  std::vector<double> numbers;
  for (std::string word; std::getline(text, word, '\\');)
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
DataSet::Decimal(std::uint32_t tag, double byDefault) const
{
  const std::vector<double> numbers = Decimals(tag);
  return numbers.empty() ? byDefault : numbers.front();
}

std::uint32_t
DataSet::Unsigned(std::uint32_t tag) const
{
  return BinaryHeader{ Bytes(tag).substr(0, 4) + std::string(4, 0) }.Get<std::uint32_t>(0);
}

const std::vector<DataSet> &
DataSet::Items(std::uint32_t tag) const
{
  return ValueOrEmpty(sequences, tag);
}

const DataSet &
DataSet::FirstItem(std::uint32_t tag) const
{
  static const DataSet none;
  return Items(tag).empty() ? none : Items(tag).front();
}

void
DicomWriter::Set(std::uint32_t tag, const std::string & kind, std::string value)
{
  value.resize((value.size() + 1) / 2 * 2, kind == "UI" ? '\0' : ' ');
  const bool        isLong = kind[0] == 'O';
  const std::size_t limit = isImplicit || isLong ? 0xFFFFFFFE : 0xFFFE;
  if (value.size() > limit)
  {
    throw InputError("the image is too large for a DICOM file");
  }
  const std::string length = BytesOfNumber(static_cast<std::uint32_t>(value.size()));
  elements[tag] = BytesOfNumber(tag << 16U | tag >> 16U) +
                  (isImplicit ? length
                   : isLong   ? kind + std::string(2, 0) + length
                              : kind + length.substr(0, 2)) +
                  value;
}

void
DicomWriter::SetWord(std::uint32_t tag, std::int64_t value)
{
  Set(tag, "US", BytesOfNumber(static_cast<std::uint16_t>(value)));
}

// A decimal string has at most 16 characters.
void
DicomWriter::SetDecimals(std::uint32_t tag, const std::vector<double> & values)
{
  std::ostringstream text;
  text.precision(9);
  for (const double & value : values)
  {
    text << (&value == values.data() ? "" : "\\") << value;
  }
  Set(tag, "DS", text.str());
}

std::string
DicomWriter::File(const std::string & classUID, const std::string & instanceUID, const std::string & syntax)
{
  Set(tag::ClassUID, "UI", classUID);
  Set(tag::InstanceUID, "UI", instanceUID);
  DicomWriter meta;
  meta.Set(0x00020001, "OB", std::string("\0\1", 2));
  meta.Set(0x00020002, "UI", classUID);
  meta.Set(0x00020003, "UI", instanceUID);
  meta.Set(tag::TransferSyntax, "UI", syntax);
  meta.Set(0x00020012, "UI", "2.25.216340581759033742867190452816630947"); // Names this implementation.
  meta.Set(0x00020000, "UL", BytesOfNumber(static_cast<std::uint32_t>(AllElementsOf(meta).size())));
  return std::string(128, 0) + "DICM" + AllElementsOf(meta) + AllElementsOf(*this);
}
} // namespace clreg
