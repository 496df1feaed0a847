// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregSyN_h
#define clregSyN_h

#include "clregGaussians.h"
#include "clregMask.h"
#include "clregPairMetric.h"

// One level of symmetric normalisation (Avants et al. 2008) as stock ITK runs it, on one backend throughout.
// Whatever comes in twos is the fixed side's and then the moving side's.
namespace clreg
{
struct SyNChannel
{
  GridMetric               metric;
  double                   weight = 1;
  std::array<ImageView, 2> images;
  std::array<Mask, 2>      masks; ///< On any grid.
};

/** A side's field to the middle, and its inverse, on the virtual grid. */
template <typename TView>
struct SyNFields
{
  TView toMiddle;
  TView fromMiddle;
};

/** What it points to must not change while the level runs. */
struct SyNSetup
{
  int                                 dimension = 3;
  Index                               firstIndex{}; ///< ITK's, of the virtual grid.
  std::vector<SyNChannel>             channels;
  double                              leastNorm = 0; ///< A channel whose derivative is no longer adds nothing.
  std::array<Chain, 2>                initial;       ///< From the virtual domain to the images.
  std::array<SyNFields<ImageView>, 2> fields;
  std::size_t                         iterations = 1; ///< An estimate, for Auto.
};

/** With no taps, nothing is done. Otherwise the rim is cleared too. */
struct SyNSmoothing
{
  AxisTaps taps{};
  double   share = 1; ///< Of the smoothed field; the rest is the unsmoothed one.
};

struct SyNStep
{
  double       learningRate = 0.25;
  Vector       axisWeights{ 1, 1, 1 }; ///< In the world.
  SyNSmoothing update{};
  SyNSmoothing total{};
  bool         opposesUpdates = false; ///< Each side's is the other's, reversed.
};

struct SyNProgress
{
  std::size_t           iterations = 0;
  std::optional<double> value{}; ///< The first channel's before the last step, unless no voxel counted.

  std::function<void(int side, const SyNFields<OutputView> &)> readFields{};
};

/** Takes the steps that `next` gives, until it gives none. After a device's failure it may be asked the same again. */
BackendReport
RunSyN(const Execution &                                                  execution,
       const SyNSetup &                                                   setup,
       const std::function<std::optional<SyNStep>(const SyNProgress &)> & next);
} // namespace clreg

#endif
