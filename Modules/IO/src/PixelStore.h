#ifndef clregPixelStore_h
#define clregPixelStore_h

#include <cstdint>
#include <filesystem>
#include <vector>

namespace itk
{
class ImageIOBase;
}

// Most of ITK's readers make up the pixels that a file lacks, so files are measured against their headers here.
// InputErrors name only a data file.
namespace clreg
{
enum class Encoding
{
  Raw,
  Deflated, ///< By zlib or gzip.
  Text
};

/** Where a header says that pixels are. */
struct PixelStore
{
  std::filesystem::path file;
  bool                  isDataFile = false;
  Encoding              encoding = Encoding::Raw;
  std::uintmax_t        offset = 0;
  std::uintmax_t        size = 0;    ///< In bytes once inflated, or in numbers for text.
  std::uintmax_t        skipped = 0; ///< Inflated bytes that come before those.

  /** 4 or 8 if the reader would hide floats that are not finite. */
  std::size_t floatBytes = 0;
  bool        isBigEndian = false;
};

/** From a reader that has read its header. None for formats whose readers notice a short file themselves. */
std::vector<PixelStore>
StoresOf(itk::ImageIOBase & io);

/** Takes no time, and throws if the file is too short. Returns false if it probably is. */
bool
CheckLength(const PixelStore & store);

/** Throws if pixels are missing or a checksum is wrong. Returns how many hidden floats are not finite. */
std::uintmax_t
CheckContents(const PixelStore & store);
} // namespace clreg

#endif
