#pragma once

#include "IO/ImageFile.h"

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

// Pixels that lie in a file one after another. InputErrors name only a data file.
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

/** The first bytes of a file, inflated if it is gzipped. Zeros stand for those that it lacks. */
std::string
StartOf(const std::filesystem::path & path, unsigned int bytes);

bool
IsGzip(const std::filesystem::path & path, std::uintmax_t offset = 0);

std::shared_ptr<std::FILE>
OpenedFile(const std::filesystem::path & path);

/** The header with uninitialised pixels. */
Image
WithRoom(const Image & header);

/** Throws if the file is too short, which takes no time unless its length is in doubt. */
void
CheckStore(const PixelStore & store);

/** Checks the stores, which hold equal parts of the image, and reads them if it `needsPixels`. A grid needs none, so
 * its data files may be absent. `footer` gets as many of the next bytes as there are and it holds. */
Image
ReadStores(const std::vector<PixelStore> & stores,
           Image                           header,
           bool                            needsPixels,
           bool                            isBigEndian,
           std::string *                   footer = nullptr);
} // namespace clreg
