#pragma once

#include "IO/ImageFile.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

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
};

/** What a reader has found in a header that it accepts. */
struct Claim
{
  std::filesystem::path path;
  std::uintmax_t        values = 0; ///< Voxels times components.
  std::uintmax_t        bytes = 0;
};

/** None for formats whose readers notice a short file themselves. */
std::vector<PixelStore>
StoresOf(const Claim & claim);

/** Throws if the file is too short, which takes no time unless its length is in doubt. A grid needs no pixels, so its
 * data file may be absent. */
void
CheckStore(const PixelStore & store, bool needsPixels);

/** Throws if pixels are missing or a checksum is wrong. */
void
CheckContents(const PixelStore & store);

/** `header` with the pixels of a raw or gzipped store. `footer` gets as many of the next bytes as there are and it
 * holds. */
Image
ReadStore(const PixelStore & store, const Image & header, bool isBigEndian, std::string * footer = nullptr);
} // namespace clreg
