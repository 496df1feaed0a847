#include "Formats/Formats.h"
#include "IO/Outputs.h"
#include "Images/PixelStore.h"
#include "clregErrors.h"

#include <csetjmp>
#include <cstdio>

#include <jpeglib.h> // Needs <cstdio> first.

#include <jerror.h>

// NOLINTBEGIN(modernize-avoid-setjmp-longjmp): libjpeg can be stopped only by a jump.
namespace clreg
{
namespace
{
struct JpegErrors : jpeg_error_mgr
{
  JpegErrors()
  {
    jpeg_std_error(this);
    error_exit = [](j_common_ptr coder) { std::longjmp(static_cast<JpegErrors *>(coder->err)->exit, 1); };
    // After these, libjpeg would go on with grey.
    emit_message = [](j_common_ptr coder, int)
    {
      const int code = coder->err->msg_code;
      if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC)
      {
        coder->err->error_exit(coder);
      }
    };
  }

  // `calls` must own nothing, since the jump skips its destructors.
  template <typename TCalls>
  void
  Catching(const TCalls & calls)
  {
    if (setjmp(exit) != 0)
    {
      throw InputError("is cut short or damaged");
    }
    calls();
  }

  std::jmp_buf exit{};
};

// The entry has the tag 0x0112, the type 3 and the count 1, in either byte order.
int
ExifOrientation(const jpeg_decompress_struct & decoder)
{
  for (jpeg_saved_marker_ptr marker = decoder.marker_list; marker != nullptr; marker = marker->next)
  {
    const std::string_view exif(reinterpret_cast<const char *>(marker->data), marker->data_length);
    const bool             isBigEndian = exif.substr(0, 7) == std::string_view("Exif\0\0M", 7);
    const std::size_t entry = exif.find({ isBigEndian ? "\x01\x12\0\x03\0\0\0\x01" : "\x12\x01\x03\0\x01\0\0\0", 8 });
    if (entry != std::string::npos && entry + 9 < exif.size())
    {
      return exif[entry + (isBigEndian ? 9 : 8)];
    }
  }
  return 1;
}

JSAMPROW
JpegRow(const Image & image, JDIMENSION y)
{
  return static_cast<JSAMPROW>(image.view.pixels) + y * image.view.region.size[0] * image.view.components;
}
} // namespace

Image
ReadJpeg(const std::filesystem::path & path, bool needsPixels)
{
  const std::shared_ptr<std::FILE>              file = OpenedFile(path);
  JpegErrors                                    errors;
  jpeg_decompress_struct                        decoder{};
  const std::shared_ptr<jpeg_decompress_struct> closer(&decoder, jpeg_destroy_decompress);
  decoder.err = &errors;
  errors.Catching(
    [&]
    {
      jpeg_create_decompress(&decoder);
      jpeg_stdio_src(&decoder, file.get());
      jpeg_save_markers(&decoder, JPEG_APP0 + 1, 0xFFFF);
      jpeg_read_header(&decoder, TRUE);
    });
  if (decoder.out_color_space != JCS_GRAYSCALE && decoder.out_color_space != JCS_RGB)
  {
    throw InputError("has colours other than grey or RGB, such as CMYK; save it as RGB");
  }
  Image image = PictureOf({ decoder.image_width, decoder.image_height, 1 }, PixelType::UInt8, decoder.num_components);
  if (needsPixels)
  {
    image = WithRoom(image);
    errors.Catching(
      [&]
      {
        for (jpeg_start_decompress(&decoder); decoder.output_scanline < decoder.output_height;)
        {
          JSAMPROW row = JpegRow(image, decoder.output_scanline);
          jpeg_read_scanlines(&decoder, &row, 1);
        }
      });
  }
  return Upright(image, ExifOrientation(decoder));
}

std::string
EncodeJpeg(const Image & image, int quality)
{
  JpegErrors                                  errors;
  jpeg_compress_struct                        coder{};
  const std::shared_ptr<jpeg_compress_struct> closer(&coder, jpeg_destroy_compress);
  unsigned char *                             bytes = nullptr;
  unsigned long                               count = 0;
  coder.err = &errors;
  errors.Catching(
    [&]
    {
      jpeg_create_compress(&coder);
      jpeg_mem_dest(&coder, &bytes, &count);
      coder.image_width = image.view.region.size[0];
      coder.image_height = image.view.region.size[1];
      coder.input_components = image.view.components;
      coder.in_color_space = image.view.components > 1 ? JCS_RGB : JCS_GRAYSCALE;
      jpeg_set_defaults(&coder);
      jpeg_set_quality(&coder, quality, TRUE);
      for (jpeg_start_compress(&coder, TRUE); coder.next_scanline < coder.image_height;)
      {
        JSAMPROW row = JpegRow(image, coder.next_scanline);
        jpeg_write_scanlines(&coder, &row, 1);
      }
      jpeg_finish_compress(&coder);
    });
  const std::shared_ptr<void> owner(bytes, std::free);
  return { bytes, bytes + count };
}

void
WriteJpeg(const Image & image, const std::filesystem::path & path)
{
  WriteText(path, EncodeJpeg(image, 95));
}
} // namespace clreg
// NOLINTEND(modernize-avoid-setjmp-longjmp)
