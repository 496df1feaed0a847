// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregGaussians_h
#define clregGaussians_h

#include "clregBackend.h"
#include "clregImageView.h"

#include <vector>

// These follow stock ITK's filters. Edge voxels repeat outwards, and integers are truncated and saturate. Inputs have
// up to MostFilteredVoxels voxels.
namespace clreg
{
/** For each axis an odd number of symmetric taps, or none. */
using AxisTaps = std::array<std::vector<double>, 3>;

inline constexpr std::size_t MostTaps = 4095;

/** Along z, y, then x, with each result in the output's type. The input must hold all that the output's region needs.
 */
BackendReport
ConvolveAxes(const Execution & execution, const ImageView & input, const OutputView & output, const AxisTaps & taps);

/** The views have the same region. Sigmas are in voxels, and 0 skips an axis. */
BackendReport
SmoothRecursively(const Execution &  execution,
                  const ImageView &  input,
                  const OutputView & output,
                  const Vector &     sigmas);

struct PyramidLevel
{
  OutputView output;
  AxisTaps   taps;
};

/** Each level is the input in the level's type, convolved, then sampled linearly. */
BackendReport
BuildPyramid(const Execution & execution, const ImageView & input, const std::vector<PyramidLevel> & levels);
} // namespace clreg

#endif
