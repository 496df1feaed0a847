#include "Dicom/DicomStructure.h"

#include "Compute/Text.h"

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

// DICOM PS3.5, section 7, and PS3.10, section 7.1.
namespace clreg
{
namespace
{
enum Tag : std::uint32_t
{
  TransferSyntax = 0x00020010,
  ImageType = 0x00080008,
  InstanceUID = 0x00080018,
  AcquisitionTime = 0x00080032,
  SeriesDescription = 0x0008103E,
  RepetitionTime = 0x00180080,
  EchoNumber = 0x00180086,
  SeriesUID = 0x0020000E,
  SeriesNumber = 0x00200011,
  AcquisitionNumber = 0x00200012,
  InstanceNumber = 0x00200013,
  Position = 0x00200032,
  TemporalPosition = 0x00200100,
  PlanePositions = 0x00209113,
  SamplesPerPixel = 0x00280002,
  Frames = 0x00280008,
  Rows = 0x00280010,
  Columns = 0x00280011,
  BitsAllocated = 0x00280100,
  Intercept = 0x00281052,
  Slope = 0x00281053,
  Rescales = 0x00289145,
  FrameGroups = 0x52009230,
  PixelData = 0x7FE00010,
  Item = 0xFFFEE000,
  ItemEnd = 0xFFFEE00D,
  SequenceEnd = 0xFFFEE0DD
};

constexpr std::uint32_t UndefinedLength = 0xFFFFFFFF;
constexpr std::uint32_t LongestKeptValue = 256;

std::uint32_t
NumberOf(const std::string & littleEndian)
{
  std::uint32_t number = 0;
  for (auto byte = littleEndian.rbegin(); byte != littleEndian.rend(); ++byte)
  {
    number = number << 8U | static_cast<unsigned char>(*byte);
  }
  return number;
}

std::string
Unpadded(const std::string & value)
{
  return Trimmed(value.substr(0, value.find('\0')), " ");
}

class Walk
{
public:
  explicit Walk(const std::string & path)
    : m_File(path, std::ios::binary)
    , m_Left(std::filesystem::file_size(path))
  {
    m_Facts.isWalked = m_Facts.isMarked = Bytes(132).substr(128) == "DICM";
    while (m_Facts.isWalked && !m_Facts.isDamaged && (m_Depth > 0 || (!m_Facts.hasPixels && m_Left > 0)))
    {
      Step();
    }
  }

  DicomFacts
  Facts()
  {
    m_Facts.isDamaged = m_Facts.isDamaged && m_Facts.isMarked;
    m_Facts.seriesUID = Unpadded(m_Values[SeriesUID]);
    m_Facts.seriesNumber = Unpadded(m_Values[SeriesNumber]);
    m_Facts.description = Unpadded(m_Values[SeriesDescription]);
    m_Facts.instanceUID = Unpadded(m_Values[InstanceUID]);
    m_Facts.position = Unpadded(m_Values[Position]);
    m_Facts.imageType = Unpadded(m_Values[ImageType]);
    m_Facts.echo = Unpadded(m_Values[EchoNumber]);
    m_Facts.repetitionTime = Unpadded(m_Values[RepetitionTime]);
    m_Facts.acquisitionTime = Unpadded(m_Values[AcquisitionTime]);
    m_Facts.ranks = { Unpadded(m_Values[TemporalPosition]), Unpadded(m_Values[AcquisitionNumber]),
                      Unpadded(m_Values[InstanceNumber]) };
    m_Facts.framesShareRescale = m_FrameRescales[Slope].size() < 2 && m_FrameRescales[Intercept].size() < 2;
    return m_Facts;
  }

private:
  void
  Step()
  {
    const std::uint32_t group = NumberOf(Bytes(2));
    const std::uint32_t tag = group << 16U | NumberOf(Bytes(2));
    const std::string   syntax = Unpadded(m_Values[TransferSyntax]);
    if (group != 2 && (syntax == "1.2.840.10008.1.2.2" || syntax == "1.2.840.10008.1.2.1.99"))
    {
      m_Facts.isWalked = false;
      return;
    }
    const std::uint32_t length = Length(group == 0xFFFE || (group != 2 && syntax == "1.2.840.10008.1.2"));
    if (tag == PixelData && m_Depth == 0)
    {
      m_Facts.hasPixels = true;
      m_Facts.isDamaged = m_Facts.isDamaged || (length != UndefinedLength && length < LeastPixelBytes());
    }
    m_InFrames = m_InFrames || tag == FrameGroups;
    m_InFragments = tag == PixelData || (m_InFragments && tag == Item);
    m_Depth += length == UndefinedLength ? 1 : tag == ItemEnd || tag == SequenceEnd ? -1 : 0;
    if (length == UndefinedLength || tag == FrameGroups || tag == PlanePositions || tag == Rescales ||
        (tag == Item && !m_InFragments))
    {
      return; // Its elements follow.
    }
    if (length <= LongestKeptValue)
    {
      Keep(tag, Bytes(length));
    }
    else if (Spend(length))
    {
      m_File.seekg(length, std::ios::cur);
    }
  }

  void
  Keep(std::uint32_t tag, const std::string & value)
  {
    if (m_InFrames && tag == Position)
    {
      m_Facts.framePositions.push_back(Unpadded(value));
    }
    else if (m_InFrames && (tag == Slope || tag == Intercept))
    {
      m_FrameRescales[tag].insert(std::strtod(value.c_str(), nullptr));
    }
    else if (!m_InFrames && m_Depth == 0)
    {
      m_Values[tag] = value;
    }
  }

  // Colour may be stored with its chroma halved.
  double
  LeastPixelBytes()
  {
    const double samples = NumberOf(m_Values[SamplesPerPixel]) > 1 ? 2 : 1;
    return samples * NumberOf(m_Values[Rows]) * NumberOf(m_Values[Columns]) * NumberOf(m_Values[BitsAllocated]) / 8 *
           std::max(std::strtod(m_Values[Frames].c_str(), nullptr), 1.0);
  }

  bool
  Spend(std::uintmax_t bytes)
  {
    m_Facts.isDamaged = m_Facts.isDamaged || bytes > m_Left;
    m_Left -= std::min(bytes, m_Left);
    return !m_Facts.isDamaged;
  }

  // Zeros, past the end.
  std::string
  Bytes(std::size_t count)
  {
    std::string bytes(count, 0);
    m_File.read(bytes.data(), static_cast<std::streamsize>(Spend(count) ? count : 0));
    return bytes;
  }

  // Explicit files have implicit elements too, inside private sequences of unknown type.
  std::uint32_t
  Length(bool isImplicit)
  {
    const std::string field = Bytes(4);
    const std::string kind = field.substr(0, 2);
    if (isImplicit || kind.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") != std::string::npos)
    {
      return NumberOf(field);
    }
    const bool isLong = kind[0] == 'O' || std::string_view("SQ SV UC UN UR UT UV").find(kind) != std::string_view::npos;
    return NumberOf(isLong ? Bytes(4) : field.substr(2));
  }

  std::ifstream                             m_File;
  std::uintmax_t                            m_Left;
  DicomFacts                                m_Facts;
  std::map<std::uint32_t, std::string>      m_Values;
  std::map<std::uint32_t, std::set<double>> m_FrameRescales;
  int                                       m_Depth = 0;
  bool                                      m_InFrames = false;
  bool                                      m_InFragments = false;
};
} // namespace

DicomFacts
InspectDicom(const std::string & path)
{
  return Walk(path).Facts();
}
} // namespace clreg
