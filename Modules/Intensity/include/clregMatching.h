// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregMatching_h
#define clregMatching_h

#include "clregHistogram.h"

namespace clreg
{
inline constexpr std::size_t MostMatchPoints = 65536;

/** From `start` up to the next segment's, x becomes value + (x - origin) * slope. */
struct Segment
{
  double start, origin, value, slope;
};

/** Straight lines that take each knot to its partner. */
std::vector<Segment>
SegmentsBetween(const std::vector<double> & from, const std::vector<double> & to);

struct MatchSteps
{
  /** The first segment also takes what lies below it. `reference` is null if there is no such image. */
  std::function<std::vector<Segment>(const Census & source, const Census * reference)> plan;
  std::function<void(const Census & output)>                                           inspect; ///< Optional.
  bool                                                                                 rounds = false;
};

/** Maps a scalar image's intensities as the plan says. Non-finite pixels stay, and integers saturate. */
BackendReport
MatchIntensities(const Execution &                execution,
                 const ImageView &                source,
                 const std::optional<ImageView> & reference,
                 const OutputView &               output,
                 const MatchSteps &               steps);
} // namespace clreg

#endif
