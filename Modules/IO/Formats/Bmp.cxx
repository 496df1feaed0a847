#include "Formats/Formats.h"
#include "IO/Outputs.h"
#include "Images/BinaryHeader.h"
#include "Images/PixelStore.h"
#include "clregErrors.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#include <stb_image.h>

// Rows are padded to four bytes, and run from the bottom.
namespace clreg
{
Image
ReadBmp(const std::filesystem::path & path, bool needsPixels)
{
  // stb_image would fill a short file with zeros.
  const BinaryHeader  header{ StartOf(path, 34) };
  const std::size_t   sideBytes = header.Unsigned(14, 4) == 12 ? 2 : 4;
  const std::uint64_t rowBytes =
    (header.Unsigned(18, sideBytes) * header.Unsigned(20 + 2 * sideBytes, 2) + 31) / 32 * 4;
  const std::int64_t               rows = static_cast<std::int32_t>(header.Unsigned(18 + sideBytes, sideBytes));
  const std::shared_ptr<std::FILE> file = OpenedFile(path);
  std::array<int, 3>               shape{};
  if (stbi_info_from_file(file.get(), shape.data(), &shape[1], &shape[2]) == 0)
  {
    throw InputError("is damaged, or is run-length coded; save it uncompressed or as PNG");
  }
  Image image = PictureOf({ shape[0], std::abs(rows), 1 }, PixelType::UInt8, shape[2]);
  CheckStore({ path, false, Encoding::Raw, header.Unsigned(10, 4), rowBytes * std::abs(rows) });
  if (needsPixels)
  {
    image.view.pixels = stbi_load_from_file(file.get(), shape.data(), &shape[1], nullptr, shape[2]);
    image.pixels =
      image.view.pixels != nullptr ? Buffer(image.view.pixels, stbi_image_free) : throw InputError("is damaged");
  }
  return image;
}

void
WriteBmp(const Image & image, const std::filesystem::path & path)
{
  const Index &      size = image.view.region.size;
  const int          channels = image.view.components;
  const std::int64_t rowBytes = (size[0] * channels + 3) / 4 * 4;
  const std::int64_t start = channels == 1 ? 54 + 4 * 256 : 54;
  BinaryHeader       file{ "BM" + std::string(start + rowBytes * size[1] - 2, 0) };
  for (const auto & [at, value] :
       std::initializer_list<std::pair<int, std::int64_t>>{ { 2, start + rowBytes * size[1] },
                                                            { 10, start },
                                                            { 14, 40 },
                                                            { 18, size[0] },
                                                            { 22, size[1] },
                                                            { 26, 1 },
                                                            { 28, 8 * channels },
                                                            { 46, channels == 1 ? 256 : 0 } })
  {
    file.Put(at, static_cast<std::uint32_t>(value));
  }
  for (std::uint32_t grey = 0; channels == 1 && grey < 256; ++grey)
  {
    file.Put(54 + 4 * grey, grey * 0x010101U);
  }
  for (std::int64_t n = 0; n < size[0] * size[1]; ++n)
  {
    char * pixel = &file.bytes[start + (size[1] - 1 - n / size[0]) * rowBytes + n % size[0] * channels];
    image.Bytes().copy(pixel, channels, n * channels);
    std::swap(pixel[0], pixel[channels > 1 ? 2 : 0]); // Blue comes first.
  }
  WriteText(path, file.bytes);
}
} // namespace clreg
