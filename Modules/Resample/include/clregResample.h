// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregResample_h
#define clregResample_h

#include "clregBackend.h"
#include "clregImageView.h"
#include "clregPixelValue.h"
#include "clregSplineFaces.h"

namespace clreg
{
enum class Interpolation
{
  Nearest,
  Linear,
  BSpline, ///< Through the voxels, with the image mirrored at its edges. Cubic unless stated.
  Sinc,    ///< Windowed. Unless stated, Lanczos over 6 voxels, scaled so that constants stay.
  Label    ///< The value with the most weight. Unless stated, the weights are linear interpolation's.
};

inline std::ostream &
operator<<(std::ostream & stream, Interpolation interpolation)
{
  return stream << std::array{ "nearest", "linear", "bspline", "sinc", "label" }.at(
           static_cast<std::size_t>(interpolation));
}

/** These take inputs of up to MostFilteredVoxels. */
inline bool
UsesTaps(Interpolation interpolation)
{
  return interpolation == Interpolation::BSpline || interpolation == Interpolation::Sinc;
}

enum class SincWindow
{
  Cosine,
  Hamming,
  Welch,
  Lanczos,
  Blackman
};

struct SincSettings
{
  SincWindow window = SincWindow::Lanczos;
  int        radius = 3;           ///< From 2 to 6.
  bool       sumsToOne = true;     ///< Stock ITK's weights do not.
  bool       isZeroBeyond = false; ///< Or else edge voxels repeat outwards.
};

/** A voxel's weight is a Gaussian's integral over it. In voxels; a sigma of 0 gives linear weights. */
struct LabelSettings
{
  Vector sigmas{};
  Vector reaches{ 0.5, 0.5, 0.5 };
};

inline constexpr double LongestLabelReach = 7;

struct ResampleSettings
{
  Interpolation interpolation = Interpolation::Linear;
  bool          rounds = true; ///< Integer output is rounded to nearest, or else truncated. Both saturate.
  PixelValue    outside;       ///< In the output's type.

  /** Where the views are pieces of larger images, this gives every piece the same precision. */
  std::int64_t longestWholeAxis = 0;

  bool          extrapolates = false; ///< The nearest voxel takes the place of `outside`.
  int           splineOrder = 3;      ///< From 1 to 5.
  SincSettings  sinc{};
  LabelSettings label{};
};

/** What a caller keeps between resamplings, so that a B-spline's prefilter runs once. The caller empties it when the
 * input or the order changes. */
struct SplineCoefficients
{
  std::vector<Resident> components;
  PixelType             type = PixelType::Float32;
};

struct ResampleExtras
{
  std::vector<PixelValue> outsides; ///< One for each component, in place of the settings' one for all.
  SplineCoefficients *    kept = nullptr;
  PinnedVoxels            pinned{};
};

/** Fills `output` with `input`'s values where `chain` takes the output's points, one component after another. */
BackendReport
Resample(const Execution &        execution,
         const ImageView &        input,
         const Chain &            chain,
         const OutputView &       output,
         const ResampleSettings & settings,
         const ResampleExtras &   extras = {});
} // namespace clreg

#endif
