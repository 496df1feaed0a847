#ifndef clregImageFile_h
#define clregImageFile_h

#include "Buffer.h"
#include "clregImageView.h"

#include <filesystem>
#include <string>

namespace clreg
{
/** A scalar image that owns its pixels. */
struct Image
{
  int        dimension = 3;
  OutputView view;
  Buffer     pixels; ///< Empty if only the header was read.

  ImageView
  View() const
  {
    return { view.pixels, view.type, view.region, view.indexToWorld };
  }

  /** Uninitialised pixels on this image's grid. */
  Image
  Blank(PixelType type) const;
};

inline constexpr double MostFileVoxels = 0x1p34;

enum class Colour
{
  ToLuminance,
  Refuse ///< Unless every pixel is grey.
};

// Failures are InputErrors that name the file.

Image
ReadImageHeader(const std::string & path);

Image
ReadImage(const std::string & path, Colour colour);

/** Throws unless the extension is a format that can hold the pixels. Returns a warning if it cannot hold the grid. */
std::string
CheckImageFormat(const std::string & path, const Image & image);

void
WriteImage(const Image & image, const std::filesystem::path & path, int threads);
} // namespace clreg

#endif
