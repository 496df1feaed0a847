#pragma once

#include "Images/FieldOfView.h"
#include "Intensity/Statistics.h"
#include "clregRegistration.h"

#include <map>

namespace clreg
{
inline constexpr int MostShrink = 1 << 20;

/** Below this factor, which two people may differ by, the images' levels are alike enough as they are. */
inline constexpr double LeastScaleOfLevels = 1.2;

struct ImageLevel
{
  Volume image; ///< In [0, 1].
  Buffer mask;  ///< Empty where every voxel counts.
};

/** Over the axes whose length is not 0. */
double
GeometricMean(const Vector & values, const Vector & lengths);

/** An image made ready for registration, with its pyramid. Registrations only read it, so any number on its backend can
 * share it. */
struct PreparedImage
{
  /** A moving image's levels follow those of its `fixed` image, and serve any other of that spacing and depth.
   * `pixels`, if given, is the image as Fetch returned it. Its anatomy is `scale` times as large as the fixed image's,
   * and so are its levels' voxels. An image of one value is refused, unless it `mayBeConstant`. Its field of view is
   * found, unless it is `known`. */
  PreparedImage(const Executor &          executor,
                const RegistrationImage & input,
                const PreparedImage *     fixed = nullptr,
                const Buffer &            pixels = {},
                const Ignored &           ignored = {},
                double                    scale = 1,
                bool                      mayBeConstant = false,
                const FieldOfView *       known = nullptr);

  const ImageLevel &
  At(int shrink) const
  {
    return levels.at(shrink);
  }

  std::map<int, ImageLevel> levels; ///< By their shrinks: 1, 2, 4 ... `coarsestShrink`.
  int                       coarsestShrink = 1;
  double                    spacing = 1; ///< Of the finest level.
  AffineMap boxToWorld;  ///< From the unit cube to the box around the voxels that count, which is flat along one voxel.
  Vector    lengths{};   ///< From the first voxel to the last, along each axis.
  double    room = 0;    ///< Of the voxels that count, in cubic millimetres.
  double    breadth = 0; ///< The side of a square or cube with as much room.
  Interval  range;       ///< The values that 0 and 1 stand for.
  double    background = 0; ///< The value of empty space, in the image's own units.
  bool      isOnBrightGround = false;
  bool      isConstant = false;
  std::optional<double> hotAbove; ///< As in ValueRange.
  Ignored               ignored;
  FieldOfView           view;  ///< The levels have no padding, and what lies beyond an aperture does not count.
  Volume                frame; ///< The grid that the image came on, with any padding.

private:
  void
  BuildPyramid(
    const Executor & executor, Volume image, const Buffer & mask, const Buffer & heeded, double finest, int mostShrink);
};
} // namespace clreg
