#include "Dicom/DicomStructure.h"

#include "Images/BinaryHeader.h"

#include <filesystem>
#include <fstream>
#include <set>

// DICOM PS3.5, section 7, and PS3.10, section 7.1.
namespace clreg
{
namespace
{
constexpr std::uint32_t ItemStart = 0xFFFEE000;
constexpr std::uint32_t ItemEnd = 0xFFFEE00D;
constexpr std::uint32_t SequenceEnd = 0xFFFEE0DD;
constexpr std::uint32_t UndefinedLength = 0xFFFFFFFF;
constexpr std::uint32_t LongestKeptValue = 256;
constexpr int           DeepestNesting = 64;

bool
IsKeptSequence(std::uint32_t key)
{
  using namespace tag;
  static const std::set<std::uint32_t> kept{
    Timings,  Echoes,   FrameTypes, FrameContents,  PlanePositions, PlaneOrientations, PixelMeasures,
    Rescales, Segments, Regions,    RegionContours, Contours,       SharedGroups,      FrameGroups
  };
  return kept.count(key) > 0;
}

bool
IsKeptValue(std::uint32_t key, std::uint32_t length, const DataSet & before)
{
  if (key == tag::MosaicTiles || key == tag::SiemensImageHeader)
  {
    return before.Bytes(tag::ImageType).find("MOSAIC") != std::string::npos;
  }
  const bool isPrivate = (key >> 16U) % 2 == 1;
  return key == tag::FrameOffsets || key == tag::ContourData ||
         (length <= LongestKeptValue && !isPrivate && key != tag::PixelData);
}

// Colour may be stored with its chroma halved.
double
LeastPixelBytes(const DataSet & data)
{
  const double samples = data.Unsigned(tag::SamplesPerPixel) > 1 ? 2 : 1;
  return samples * data.Unsigned(tag::Rows) * data.Unsigned(tag::Columns) * data.Unsigned(tag::BitsAllocated) / 8 *
         std::max(data.Decimal(tag::Frames), 1.0);
}

class Walk
{
public:
  Walk(const std::string & path, std::map<std::uint32_t, std::string> * elements)
    : m_File(path, std::ios::binary)
    , m_Size(std::filesystem::file_size(path))
  {
    const std::string start = Bytes(std::min<std::uintmax_t>(m_Size, 132));
    facts.isMarked = start.size() == 132 && start.substr(128) == "DICM";
    facts.isWalked =
      facts.isMarked || start.rfind(std::string("\b\0", 2), 0) == 0 || start.rfind(std::string("\2\0", 2), 0) == 0;
    Seek(facts.isMarked ? 132 : 0);
    while (facts.isWalked && !facts.isDamaged && !facts.hasPixels && m_At < m_Size)
    {
      const std::uintmax_t first = m_At;
      const std::uint32_t  key = ReadElement(&facts.data, 0);
      if (const std::uintmax_t end = m_At; elements != nullptr && !facts.isDamaged)
      {
        Seek(first);
        (*elements)[key] = Bytes(end - first);
      }
    }
    facts.isMarked = facts.isMarked || facts.data.Text(tag::ClassUID).rfind("1.2.840.10008.", 0) == 0;
    if (!facts.isMarked)
    {
      facts = {};
    }
  }

  DicomFacts facts;

private:
  // `data` is null inside a sequence that is not kept. Returns the tag.
  std::uint32_t
  ReadElement(DataSet * data, int depth)
  {
    const std::uint32_t key = ReadTag();
    const bool          isMeta = key >> 16U == 2;
    if (depth == 0 && !isMeta && !m_KnowsSyntax)
    {
      LearnSyntax();
    }
    if (!facts.isWalked)
    {
      return key;
    }
    const std::uint32_t length = ReadLength(key >> 16U == 0xFFFE || (!isMeta && facts.isImplicit));
    if (key == tag::PixelData && depth == 0)
    {
      facts.hasPixels = true;
      facts.isDamaged = facts.isDamaged || (length != UndefinedLength && length < LeastPixelBytes(*data));
    }
    if (length == UndefinedLength || IsKeptSequence(key))
    {
      ReadItems(data != nullptr && IsKeptSequence(key) ? &data->sequences[key] : nullptr, length, depth + 1);
    }
    else if (data != nullptr && IsKeptValue(key, length, *data))
    {
      data->values[key] = Bytes(length);
    }
    else
    {
      Skip(length);
    }
    return key;
  }

  void
  ReadItems(std::vector<DataSet> * items, std::uint32_t length, int depth)
  {
    facts.isDamaged = facts.isDamaged || depth > DeepestNesting;
    for (const std::uintmax_t end = EndOf(length); !facts.isDamaged && m_At < end;)
    {
      const std::uint32_t key = ReadTag();
      const std::uint32_t itemLength = ReadLength(true);
      if (key != ItemStart)
      {
        facts.isDamaged = facts.isDamaged || key != SequenceEnd;
        return;
      }
      if (items == nullptr && itemLength != UndefinedLength)
      {
        Skip(itemLength); // Fragments of pixels too.
        continue;
      }
      DataSet * item = items != nullptr ? &items->emplace_back() : nullptr;
      for (const std::uintmax_t itemEnd = EndOf(itemLength);
           !facts.isDamaged && m_At < itemEnd && ReadElement(item, depth) != ItemEnd;)
      {
      }
    }
  }

  // A file without a header shows by its first element whether it names value representations.
  void
  LearnSyntax()
  {
    m_KnowsSyntax = true;
    const std::string syntax = facts.data.Text(tag::TransferSyntax);
    facts.isWalked = syntax != "1.2.840.10008.1.2.2" && syntax != "1.2.840.10008.1.2.1.99";
    facts.isImplicit = syntax == ImplicitSyntax || (syntax.empty() && (m_File.peek() < 'A' || m_File.peek() > 'Z'));
  }

  std::uint32_t
  ReadTag()
  {
    const std::uint32_t words = NumberOf(Bytes(4));
    return words << 16U | words >> 16U;
  }

  // Explicit files have implicit elements too, inside private sequences of unknown type.
  std::uint32_t
  ReadLength(bool isImplicit)
  {
    const std::string field = Bytes(4);
    const std::string kind = field.substr(0, 2);
    if (isImplicit || field.empty() || kind.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") != std::string::npos)
    {
      return NumberOf(field);
    }
    const bool isLong = kind[0] == 'O' || std::string_view("SQ SV UC UN UR UT UV").find(kind) != std::string_view::npos;
    return NumberOf(isLong ? Bytes(4) : field.substr(2));
  }

  static std::uint32_t
  NumberOf(const std::string & bytes)
  {
    return static_cast<std::uint32_t>(BinaryHeader{ bytes }.Unsigned(0, bytes.size()));
  }

  std::uintmax_t
  EndOf(std::uint32_t length) const
  {
    return length == UndefinedLength ? std::numeric_limits<std::uintmax_t>::max() : m_At + length;
  }

  bool
  Has(std::uintmax_t bytes)
  {
    facts.isDamaged = facts.isDamaged || bytes > m_Size - m_At;
    return !facts.isDamaged;
  }

  void
  Seek(std::uintmax_t place)
  {
    m_File.seekg(static_cast<std::streamoff>(m_At = place));
  }

  void
  Skip(std::uintmax_t bytes)
  {
    Seek(Has(bytes) ? m_At + bytes : m_At);
  }

  // None, past the end.
  std::string
  Bytes(std::uintmax_t count)
  {
    std::string bytes(Has(count) ? count : 0, 0);
    m_File.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    m_At += bytes.size();
    return bytes;
  }

  std::ifstream  m_File;
  std::uintmax_t m_Size;
  std::uintmax_t m_At = 0;
  bool           m_KnowsSyntax = false;
};
} // namespace

DicomFacts
InspectDicom(const std::string & path, std::map<std::uint32_t, std::string> * elements)
{
  return Walk(path, elements).facts;
}
} // namespace clreg
