#include "Images/Pictures.h"

#include "IO/Paths.h"
#include "Images/BinaryHeader.h"
#include "clregErrors.h"

#include <array>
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
void
CheckTIFF(const std::filesystem::path & path)
{
  std::ifstream file(path, std::ios::binary);
  const bool    isBigEndian = file.get() == 'M';
  const auto    numberAt = [&](std::uint64_t offset, std::size_t size)
  {
    BinaryHeader field{ std::string(size, 0), isBigEndian };
    if (!file.seekg(static_cast<std::streamoff>(offset)).read(field.bytes.data(), static_cast<std::streamsize>(size)))
    {
      throw InputError("is cut short: a page lies beyond its end");
    }
    return field.Unsigned(0, size);
  };
  const bool              isBig = numberAt(2, 2) == 43;
  const std::size_t       offsetBytes = isBig ? 8 : 4;
  const std::size_t       countBytes = isBig ? 8 : 2;
  std::set<std::uint64_t> pages;
  for (std::uint64_t page = numberAt(offsetBytes, offsetBytes); page != 0;
       page = numberAt(page + countBytes + numberAt(page, countBytes) * (4 + 2 * offsetBytes), offsetBytes))
  {
    if (!pages.insert(page).second)
    {
      throw InputError("is damaged: its pages form a loop");
    }
  }
}
} // namespace

void
CheckPicture(const std::filesystem::path & path)
{
  const std::string extension = ExtensionOf(path);
  if (extension == ".jpg" || extension == ".jpeg")
  {
    CheckJPEG(path);
  }
  else if (extension == ".tif" || extension == ".tiff")
  {
    CheckTIFF(path);
  }
}
} // namespace clreg
