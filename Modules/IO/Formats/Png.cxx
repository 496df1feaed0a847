#include "Formats/Formats.h"
#include "IO/Outputs.h"
#include "Images/PixelStore.h"
#include "clregErrors.h"

#include <csetjmp>
#include <png.h>

// The sCAL chunk holds the spacing in millimetres, as in ITK's files. pHYs is dots per inch, and so no spacing.
// NOLINTBEGIN(modernize-avoid-setjmp-longjmp): libpng can be stopped only by a jump.
namespace clreg
{
namespace
{
void
LeavePng(png_structp png, png_const_charp)
{
  png_longjmp(png, 1);
}

void
IgnorePngWarning(png_structp, png_const_charp)
{
}

// `calls` must own nothing, since the jump skips its destructors.
template <typename TCalls>
void
CallPng(png_structp png, const TCalls & calls)
{
  if (setjmp(png_jmpbuf(png)) != 0)
  {
    throw InputError("is cut short or damaged");
  }
  calls();
}

std::vector<png_bytep>
PngRowsOf(const Image & image)
{
  std::vector<png_bytep> rows(image.view.region.size[1]);
  for (std::size_t y = 0; y < rows.size(); ++y)
  {
    rows[y] = static_cast<png_bytep>(image.view.pixels) + y * (image.view.Bytes() / rows.size());
  }
  return rows;
}
} // namespace

Image
ReadPng(const std::filesystem::path & path, bool needsPixels)
{
  const std::shared_ptr<std::FILE> file = OpenedFile(path);
  png_structp                 png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, LeavePng, IgnorePngWarning);
  png_infop                   info = png_create_info_struct(png);
  const std::shared_ptr<void> closer(nullptr, [&](void *) { png_destroy_read_struct(&png, &info, nullptr); });
  Vector                      spacing{ 1, 1, 1 };
  CallPng(png,
          [&]
          {
            int unit = 0;
            png_init_io(png, file.get());
            png_read_info(png, info);
            png_get_sCAL(png, info, &unit, spacing.data(), &spacing[1]);
            png_set_expand(png);
            png_set_swap(png);
            png_set_interlace_handling(png);
            (png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR) == 0 ? png_set_strip_alpha(png) : void();
            png_read_update_info(png, info);
          });
  Image image =
    PictureOf({ png_get_image_width(png, info), png_get_image_height(png, info), 1 },
              png_get_bit_depth(png, info) > 8 ? PixelType::UInt16 : PixelType::UInt8, png_get_channels(png, info));
  image.view.indexToWorld = AffineMap::Scaling(spacing);
  image.CheckGrid();
  if (needsPixels)
  {
    image = WithRoom(image);
    std::vector<png_bytep> rows = PngRowsOf(image);
    CallPng(png, [&] { png_read_image(png, rows.data()), png_read_end(png, nullptr); });
  }
  return image;
}

std::string
EncodePng(const Image & image)
{
  png_structp                 png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, LeavePng, IgnorePngWarning);
  png_infop                   info = png_create_info_struct(png);
  const std::shared_ptr<void> closer(nullptr, [&](void *) { png_destroy_write_struct(&png, &info); });
  std::vector<png_bytep>      rows = PngRowsOf(image);
  const Vector                spacing = image.view.indexToWorld.Scales();
  const int                   channels = image.view.components;
  std::string                 bytes;
  const auto                  append = [](png_structp writer, png_bytep data, std::size_t count)
  { static_cast<std::string *>(png_get_io_ptr(writer))->append(data, data + count); };
  CallPng(
    png,
    [&]
    {
      png_set_write_fn(png, &bytes, append, [](png_structp) {});
      png_set_IHDR(png, info, image.view.region.size[0], rows.size(), 8 * static_cast<int>(BytesOf(image.view.type)),
                   channels == 1   ? PNG_COLOR_TYPE_GRAY
                   : channels == 3 ? PNG_COLOR_TYPE_RGB
                                   : PNG_COLOR_TYPE_RGBA,
                   PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
      spacing[0] != 1 || spacing[1] != 1 ? png_set_sCAL(png, info, PNG_SCALE_METER, spacing[0], spacing[1]) : void();
      png_set_rows(png, info, rows.data());
      png_write_png(png, info, PNG_TRANSFORM_SWAP_ENDIAN, nullptr);
    });
  return bytes;
}

void
WritePng(const Image & image, const std::filesystem::path & path)
{
  WriteText(path, EncodePng(image));
}
} // namespace clreg
// NOLINTEND(modernize-avoid-setjmp-longjmp)
