// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregInvertField_h
#define clregInvertField_h

#include "clregBackend.h"
#include "clregImageView.h"

#include <optional>

// Fields here are floats or doubles in world units, with a component for each dimension. They are worked on as floats.
namespace clreg
{
/** Stock ITK's. An error is measured in spacings along the world's axes. */
struct InversionSettings
{
  unsigned int iterations = 20;
  double       meanTolerance = 0.001;
  double       maxTolerance = 0.1;
  bool         clearsRim = true;
};

/** Before the last correction. */
struct InversionErrors
{
  double mean = 0;
  double max = 0;
};

/** By fixed-point iteration from `estimate`, or from zeros. All lie on one grid of up to MostChainKnots voxels, whose
 * first has the index `firstIndex` in ITK. */
BackendReport
InvertField(const Execution &                execution,
            const ImageView &                field,
            const std::optional<ImageView> & estimate,
            const Index &                    firstIndex,
            const InversionSettings &        settings,
            const OutputView &               inverse,
            InversionErrors &                errors);
} // namespace clreg

#endif
