// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregDemons_h
#define clregDemons_h

#include "clregGaussians.h"

#include <limits>
#include <optional>

// Stock ITK's demons, with the images and the field on one backend throughout.
namespace clreg
{
enum class DemonsKind
{
  Thirion,
  FastSymmetric,
  Diffeomorphic
};

/** In the order of ITK's. */
enum class DemonsGradient
{
  Symmetric,
  Fixed,
  WarpedMoving,
  MappedMoving
};

struct DemonsSetup
{
  DemonsKind               kind = DemonsKind::Thirion;
  int                      dimension = 3;
  ImageView                fixed;
  ImageView                moving;
  std::optional<ImageView> initial;        ///< A field on the fixed grid, which must not change meanwhile.
  std::size_t              iterations = 1; ///< An estimate, for Auto.
};

struct DemonsStep
{
  DemonsGradient gradient = DemonsGradient::Fixed;
  double         leastDifference = 0.001;
  double         longestMove = 0.5;    ///< In spacings; 0 for no limit. Thirion's is always a half.
  bool           isFirstOrder = false; ///< Composes with the update, in place of its exponential.
  AxisTaps       updateTaps{};
  AxisTaps       fieldTaps{};
};

struct DemonsProgress
{
  std::size_t iterations = 0;
  double      meanSquare = std::numeric_limits<double>::max(); ///< Of the differences, before the last step.
  double      rmsChange = std::numeric_limits<double>::max();

  std::function<void(const OutputView &)> readField{};
};

/** Takes the steps that `next` gives, until it gives none. After a device's failure it may be asked the same again. */
BackendReport
RunDemons(const Execution &                                                        execution,
          const DemonsSetup &                                                      setup,
          const std::function<std::optional<DemonsStep>(const DemonsProgress &)> & next);
} // namespace clreg

#endif
