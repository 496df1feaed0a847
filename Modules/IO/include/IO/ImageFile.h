#pragma once

#include "Compute/Buffer.h"
#include "clregImageView.h"

#include <filesystem>
#include <string>
#include <vector>

namespace clreg
{
enum class PixelKind
{
  Scalar,
  Colour,
  Vector
};

/** An image that owns its pixels. */
struct Image
{
  int        dimension = 3;
  PixelKind  kind = PixelKind::Scalar;
  OutputView view;
  Buffer     pixels; ///< Empty if only the header was read.

  std::int64_t volumes = 1; ///< Of a 4-D series. They follow each other in `pixels`, and `view` is of the first.
  double       volumeSpacing = 1;
  std::string  warning{}; ///< From reading it.

  OutputView
  ViewOf(std::int64_t volume) const
  {
    OutputView part = view;
    part.pixels = HostData<char>(pixels) + volume * view.Bytes();
    return part;
  }

  ImageView
  View() const
  {
    return { view.pixels, view.type, view.region, view.indexToWorld, view.components };
  }

  /** Uninitialised pixels on this image's grid, for as many volumes. */
  Image
  Blank(PixelType type, PixelKind pixelKind = PixelKind::Scalar, int components = 1) const;

  // Their InputErrors do not name the image.
  void
  CheckGrid() const;

  void
  CheckIsOneVolume() const;

  void
  CheckHasFinitePixel() const;
};

inline constexpr double MostFileVoxels = 0x1p34;

enum class Channels
{
  ToLuminance, ///< Of colours. Other vectors are refused.
  Keep,        ///< Unless every pixel is a colour that is grey.
  KeepAll
};

/** Its InputError does not name the image. */
Image
WithChannels(const Image & image, Channels channels);

// Failures are InputErrors that name the file. A path may be a DICOM folder, as in Dicom.h.

/** Whether a format of images claims the file. */
bool
IsImageFile(const std::string & path);

/** Those that a header in a file of its own names. */
std::vector<std::filesystem::path>
DataFilesOf(const std::string & path);

/** The grid; of a 4-D series, that of one volume. */
Image
ReadImageHeader(const std::string & path);

Image
ReadImage(const std::string & path, Channels channels);

/** The same, but takes a 4-D series too. */
Image
ReadSeries(const std::string & path, Channels channels);

/** Throws unless the extension is a format that can hold the pixels. Returns a warning if it cannot hold the grid. */
std::string
CheckImageFormat(const std::string & path, const Image & image);

void
WriteImage(const Image & image, const std::filesystem::path & path, int threads);
} // namespace clreg
