#include "Images/Pictures.h"

#include "Compute/Text.h"
#include "IO/Paths.h"
#include "Images/BinaryHeader.h"
#include "Images/Gzip.h"

#include <array>
#include <cmath>
#include <csetjmp>
#include <cstdio>
#include <fstream>
#include <memory>
#include <set>

#include <jpeglib.h> // Needs <cstdio> first.

#include <jerror.h>

namespace clreg
{
namespace
{
// libjpeg can be stopped only by a jump.
// NOLINTBEGIN(modernize-avoid-setjmp-longjmp)
struct JPEGErrors : jpeg_error_mgr
{
  std::jmp_buf                      exit;
  std::array<char, JMSG_LENGTH_MAX> message;
};

void
Stop(j_common_ptr decoder)
{
  auto & errors = static_cast<JPEGErrors &>(*decoder->err);
  errors.format_message(decoder, errors.message.data());
  std::longjmp(errors.exit, 1);
}

void
StopIfPixelsAreLost(j_common_ptr decoder, int)
{
  const int code = decoder->err->msg_code;
  if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC)
  {
    Stop(decoder);
  }
}

bool
Decodes(std::FILE * file, jpeg_decompress_struct & decoder, JPEGErrors & errors)
{
  decoder.err = jpeg_std_error(&errors);
  errors.error_exit = Stop;
  errors.emit_message = StopIfPixelsAreLost;
  if (setjmp(errors.exit) != 0)
  {
    return false;
  }
  jpeg_create_decompress(&decoder);
  jpeg_stdio_src(&decoder, file);
  jpeg_read_header(&decoder, TRUE);
  decoder.scale_denom = 8; // Reads every code, but spares most of the arithmetic.
  jpeg_start_decompress(&decoder);
  JSAMPARRAY row = decoder.mem->alloc_sarray(reinterpret_cast<j_common_ptr>(&decoder), JPOOL_IMAGE,
                                             decoder.output_width * decoder.output_components, 1);
  while (decoder.output_scanline < decoder.output_height)
  {
    jpeg_read_scanlines(&decoder, row, 1);
  }
  return true;
}
// NOLINTEND(modernize-avoid-setjmp-longjmp)

void
CheckJPEG(const std::filesystem::path & path)
{
  const std::unique_ptr<std::FILE, int (*)(std::FILE *)> file(std::fopen(path.string().c_str(), "rb"), std::fclose);
  jpeg_decompress_struct                                 decoder{};
  JPEGErrors                                             errors{};
  const bool                                             isWhole = file && Decodes(file.get(), decoder, errors);
  jpeg_destroy_decompress(&decoder);
  if (!isWhole)
  {
    throw InputError(std::string("is cut short or damaged: ") + errors.message.data());
  }
}

// TIFF 6.0, section 2, and BigTIFF: each page's directory has a count, its entries, and the next one's offset.
class TiffPages
{
public:
  explicit TiffPages(const std::filesystem::path & path)
    : m_File(path, std::ios::binary)
    , m_IsBigEndian(m_File.get() == 'M')
    , m_OffsetBytes(NumberAt(2, 2) == 43 ? 8 : 4)
    , m_CountBytes(m_OffsetBytes == 8 ? 8 : 2)
    , m_First(NumberAt(m_OffsetBytes, m_OffsetBytes))
  {
  }

  void
  Check()
  {
    std::set<std::uint64_t> pages;
    for (std::uint64_t page = m_First; page != 0;
         page = NumberAt(EntryAt(page, NumberAt(page, m_CountBytes)), m_OffsetBytes))
    {
      if (!pages.insert(page).second)
      {
        throw InputError("is damaged: its pages form a loop");
      }
    }
  }

  // The start of the first page's, where ImageJ and OME say what the pages are.
  std::string
  Description()
  {
    constexpr std::uint64_t tag = 270;
    for (std::uint64_t n = 0; n < NumberAt(m_First, m_CountBytes); ++n)
    {
      const std::uint64_t entry = EntryAt(m_First, n);
      const std::uint64_t length = NumberAt(entry + 4, m_OffsetBytes);
      if (NumberAt(entry, 2) == tag && length > m_OffsetBytes)
      {
        return BytesAt(NumberAt(entry + 4 + m_OffsetBytes, m_OffsetBytes), std::min<std::uint64_t>(length, 1U << 16U));
      }
    }
    return {};
  }

private:
  std::uint64_t
  EntryAt(std::uint64_t page, std::uint64_t entry) const
  {
    return page + m_CountBytes + entry * (4 + 2 * m_OffsetBytes);
  }

  std::string
  BytesAt(std::uint64_t offset, std::size_t size)
  {
    std::string bytes(size, 0);
    if (!m_File.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), static_cast<std::streamsize>(size)))
    {
      throw InputError("is cut short: a page lies beyond its end");
    }
    return bytes;
  }

  std::uint64_t
  NumberAt(std::uint64_t offset, std::size_t size)
  {
    return BinaryHeader{ BytesAt(offset, size), m_IsBigEndian }.Unsigned(0, size);
  }

  std::ifstream m_File;
  bool          m_IsBigEndian;
  std::size_t   m_OffsetBytes;
  std::size_t   m_CountBytes;
  std::uint64_t m_First;
};

bool
IsTiff(const std::filesystem::path & path)
{
  return ExtensionOf(path) == ".tif" || ExtensionOf(path) == ".tiff";
}

// ITK takes every page for a slice, and knows neither ImageJ's nor OME's scale.
void
ReadDescription(const std::string & description, Image & image)
{
  const auto has = [&](const char * key) { return description.find(key) != std::string::npos; };
  const auto isSeveral = [&](const std::string & key)
  { return has(key.c_str()) && std::strtol(&description[description.find(key) + key.size()], nullptr, 10) > 1; };
  const bool hasChannels = (isSeveral("\nchannels=") || isSeveral(" SizeC=\"")) && image.kind == PixelKind::Scalar;
  const bool hasTimes = isSeveral("\nframes=") || isSeveral(" SizeT=\"");
  if (image.pixels && image.dimension == 3 &&
      (hasChannels || (hasTimes && (isSeveral("\nslices=") || isSeveral(" SizeZ=\"")))))
  {
    throw InputError("is a hyperstack, whose pages mix channels, slices or times; save one channel and time");
  }
  if (image.warning.empty() && ((has("ImageJ=") && has("\nunit=")) || has(" PhysicalSizeX=")))
  {
    image.warning = "the scale in its description is not read, so each pixel is 1 mm; set the spacing with --spacing";
  }
}

// Its bytes are blue, green, red and alpha, which some versions of ITK merely reverse.
void
OrderChannels(const std::filesystem::path & path, const Image & image)
{
  const BinaryHeader header{ StartOf(path, 66) };
  const bool         hasMasks = header.Unsigned(30, 4) == 3;
  const Index &      size = image.view.region.size;
  std::ifstream      file(path, std::ios::binary);
  file.seekg(header.Get<std::uint32_t>(10));
  std::array<int, 4> from{ 2, 1, 0, 3 };
  for (int channel = 0; hasMasks && channel < 3; ++channel)
  {
    const std::size_t byte = header.bytes.substr(54 + 4 * channel, 4).find('\xFF');
    from[channel] =
      byte != std::string::npos ? static_cast<int>(byte) : throw InputError("has channels that are not whole bytes");
  }
  from[3] = (6 - from[0] - from[1] - from[2]) & 3;
  std::string row(4 * size[0], 0);
  for (std::int64_t y = 0; y < size[1] && file.read(row.data(), 4 * size[0]); ++y)
  {
    char * to = HostData<char>(image.pixels) + 4 * size[0] * (header.Get<std::int32_t>(22) < 0 ? y : size[1] - 1 - y);
    for (std::size_t n = 0; n < row.size(); ++n)
    {
      to[n] = row[n - n % 4 + from[n % 4]];
    }
  }
}
} // namespace

bool
IsPictureFile(const std::filesystem::path & path)
{
  const std::string extension = ExtensionOf(path);
  return extension == ".png" || extension == ".jpg" || extension == ".jpeg" || extension == ".bmp" || IsTiff(path);
}

void
CheckPicture(const std::filesystem::path & path)
{
  if (ExtensionOf(path) == ".jpg" || ExtensionOf(path) == ".jpeg")
  {
    CheckJPEG(path);
  }
  else if (IsTiff(path))
  {
    TiffPages(path).Check();
  }
}

Image
AsPictureMeans(Image image, const std::filesystem::path & path)
{
  // Programs put 72 or 96 dots an inch in any picture. A PNG's scale is there only if it was meant.
  const Vector spacing = image.view.indexToWorld.Scales();
  if (ExtensionOf(path) != ".png" && std::hypot(spacing[0] - 1, spacing[1] - 1) > 0.02)
  {
    image.warning = "its header's " + Figure(25.4 / spacing[0], 0) + " DPI make the spacing " + Figure(spacing[0], 4) +
                    " mm, and points are in those millimetres; give --spacing 1 to work in pixels";
  }
  if (IsTiff(path))
  {
    ReadDescription(TiffPages(path).Description(), image);
  }
  else if (ExtensionOf(path) == ".bmp" && image.pixels && image.view.components == 4 &&
           image.view.type == PixelType::UInt8)
  {
    OrderChannels(path, image);
  }
  return image;
}
} // namespace clreg
