#ifndef clregPair_h
#define clregPair_h

#include "Diagnostics/Monitor.h"
#include "Metric/Samples.h"
#include "MomentMath.h"
#include "Plan/Schedule.h"

namespace clreg
{
/** What every stage works on. */
struct Pair
{
  const Executor & executor;
  const Scan &     fixed;
  const Scan &     moving;
  const Schedule & schedule;
  Monitor &        monitor;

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

#endif
