// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregSeries_h
#define clregSeries_h

#include "clregGroup.h"

// Motion correction; see docs/reference/series.md.
namespace clreg
{
struct SeriesSettings
{
  TransformKind               transform = TransformKind::Rigid;
  std::optional<std::size_t>  referenceVolume{}; ///< With neither, the volumes' mean in their mean position.
  std::optional<ImageView>    referenceImage{};
  std::vector<double>         bValues{}; ///< If known, they tell which volumes have one contrast.
  Interpolation               interpolation = Interpolation::Linear;
  std::optional<double>       outside{}; ///< Unless given, what has moved out of view takes the nearest voxel's value.
  std::function<void(double)> onProgress{};

  /** For serial sections, in place of a reference: each is fitted to those before it, and they may differ in size. */
  bool fitsToPrevious = false;

  /** A volume with all its channels, which is resampled in place of the one that was fitted. */
  std::function<HeldImage(std::size_t)> readWhole{};
};

struct SeriesReport : GroupReport
{
  std::vector<AffineMap>    motions;    ///< Each volume's linear fit, before any deformation.
  std::vector<std::uint8_t> alwaysSeen; ///< On the corrected grid: 1 where every volume has a value of its own.
};

/** The volumes share one grid and type, unless they are sections. `placeOf` is asked, in order, where each corrected
 * volume goes. */
SeriesReport
CorrectSeries(const Execution &                              execution,
              const ImageGroup &                             volumes,
              const SeriesSettings &                         settings,
              const std::function<OutputView(std::size_t)> & placeOf);

/** An image of that one value, which resamples to it wherever `image` has a value. */
inline ImageView
OneVoxelCovering(const ImageView & image, const std::uint8_t & value)
{
  const Index & size = image.region.size;
  const Vector  sides{ static_cast<double>(size[0]), static_cast<double>(size[1]), static_cast<double>(size[2]) };
  return { &value,
           PixelType::UInt8,
           {},
           image.BufferToWorld() *
             AffineMap::Translation({ (sides[0] - 1) / 2, (sides[1] - 1) / 2, (sides[2] - 1) / 2 }) *
             AffineMap::Scaling(sides) };
}

/** The 2-D grid of a stack's slices. Where they are not axial, it has their spacing alone. */
AffineMap
FrameGridOf(const AffineMap & stackToWorld);

/** A motion as the shift of `centre` in millimetres, and turns about x, y and z in radians, which act in that order. */
std::array<double, 6>
MotionParameters(const AffineMap & motion, const Vector & centre);

/** A diffusion direction in FSL's convention on the series' grid, as it is on the corrected grid. */
Vector
RotatedDirection(const Vector &    direction,
                 const AffineMap & motion,
                 const AffineMap & seriesGrid,
                 const AffineMap & correctedGrid);
} // namespace clreg

#endif
