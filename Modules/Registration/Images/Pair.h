#pragma once

#include "Diagnostics/Monitor.h"
#include "Images/PreparedImage.h"
#include "Metric/Samples.h"
#include "MomentMath.h"

namespace clreg
{
/** What every stage works on. */
struct Pair
{
  const Executor &      executor;
  const PreparedImage & fixed;
  const PreparedImage & moving;
  int                   dimension;
  Monitor &             monitor;
  double                finestSpacing = fixed.spacing;
  int                   coarsestShrink = std::min(fixed.coarsestShrink, moving.coarsestShrink);

  /** About `count` samples of one level, taken through `chain` and then `worldToFrame`. */
  Samples
  SamplesOn(int shrink, int count, const PackedChain & chain, const AffineMap & worldToFrame) const;

  /** For Correlation or MeanSquares, which compares values in the images' own units. */
  MomentRule
  RuleFor(Metric metric) const;

  /** Mutual information on the finest level. */
  Information
  SimilarityUnder(const PackedChain & chain) const;
};
} // namespace clreg
