// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregCrop_h
#define clregCrop_h

#include "clregResample.h"

namespace clreg
{
enum class Sampling
{
  Corners,   ///< The first and last outputs lie on the box's corners.
  HalfPixel, ///< The outputs are the centres of cells that fill the box, widened by half a pixel.
  Snapped    ///< The corners go to whole pixels, and output i of n lies i m / n along those m.
};

std::ostream &
operator<<(std::ostream & stream, Sampling sampling);

/** Corners are fractions: 0 is the first pixel's centre and 1 the last one's. Reversed ones flip the crop. */
struct CropBox
{
  std::size_t image = 0;
  Vector      first{};
  Vector      second{};
};

inline constexpr std::int64_t LongestCropAxis = 65536;
inline constexpr std::size_t  MostBoxes = std::size_t{ 1 } << 22U;
inline constexpr double       FarthestCropCorner = 0x1p21; // Pixels from the image's first.

struct CropSettings
{
  Index         size{ 1, 1, 1 };
  Sampling      sampling = Sampling::Corners;
  Interpolation interpolation = Interpolation::Linear; ///< Or Nearest.
  float         outside = 0;
};

/** Each crop's index-to-world map. Only the images' grids are read. Throws an InputError that names a bad box. */
std::vector<AffineMap>
GridsOfCrops(const std::vector<ImageView> & images, const std::vector<CropBox> & boxes, const CropSettings & settings);

/** The images have one pixel type. Each box has a float output with as many components. */
BackendReport
CropAndResize(const Execution &               execution,
              const std::vector<ImageView> &  images,
              const std::vector<CropBox> &    boxes,
              const CropSettings &            settings,
              const std::vector<OutputView> & outputs);
} // namespace clreg

#endif
