// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregBiasField_h
#define clregBiasField_h

#include "clregBackend.h"
#include "clregMask.h"

#include <vector>

// N4 bias field correction, as stock ITK does it. Images are scalar and have one size, and their pixels are on the
// host.
namespace clreg
{
struct BiasInputs
{
  ImageView             image; ///< Voxels that are not finite never count.
  Mask                  mask{};
  std::optional<double> label{};      ///< The only value of the mask that counts.
  Mask                  confidence{}; ///< Each voxel's weight in the fit.
};

struct BiasSettings
{
  std::vector<unsigned int> iterations{ 50, 50, 50, 50 }; ///< Each level has twice the spans of the one before.
  double      threshold = 0; ///< A level ends once the bias changes by no higher a coefficient of variation.
  std::size_t bins = 200;
  double      width = 0.15; ///< At half maximum, of the bias's logarithms.
  double      noise = 0.01;
  int         order = 3;
  Index       controlPoints{ 4, 4, 4 }; ///< On the first level.

  // Stock ITK has none of these.
  std::array<int, 3> strides{ 1, 1, 1 };         ///< Between the voxels that are fitted.
  bool               countsOnlyPositive = false; ///< Or else other values stand for their own logarithms.
  bool               keepsScale = false;         ///< The field's geometric mean over the voxels that count is 1.
  bool               rounds = false;             ///< Integer output is otherwise truncated.
};

/** The control points of the bias's logarithm, x fastest. An axis of one voxel has one. */
struct BiasLattice
{
  Index              size{};
  int                order = 3;
  std::vector<float> values;
};

struct BiasProgress
{
  std::size_t  level = 0;
  unsigned int iterations = 0; ///< On this level.
  double       change = 0;     ///< What the threshold is compared with.
  BiasLattice  lattice;
  std::size_t  counted = 0; ///< Voxels.
};

/** Why CorrectBias would throw an InputError. Empty if it would not. */
std::string
RefusalOf(const BiasInputs & inputs, const BiasSettings & settings);

/** Divides the image by its bias field. `onIteration` may change the settings up to `noise`, but not the levels'
 * number.
 */
BackendReport
CorrectBias(const Execution &                 execution,
            const BiasInputs &                inputs,
            const BiasSettings &              settings,
            const OutputView &                corrected,
            const std::optional<OutputView> & field,
            BiasProgress &                    progress,
            const std::function<void()> &     onIteration = {});
} // namespace clreg

#endif
