#pragma once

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

  /** 4 or 8 if the reader would hide floats that are not finite. */
  std::size_t floatBytes = 0;
  bool        isBigEndian = false;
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

/** Takes no time, and throws if the file is too short. Returns false if it probably is. */
bool
CheckLength(const PixelStore & store);

/** Throws if pixels are missing or a checksum is wrong. Returns how many hidden floats are not finite. */
std::uintmax_t
CheckContents(const PixelStore & store);

/** The same for all the stores. Returns a warning if some floats are hidden, and throws if all are, or any in vectors.
 */
std::string
CheckContents(const Claim & claim, bool hasVectors);
} // namespace clreg
