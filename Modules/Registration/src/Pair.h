#ifndef clregPair_h
#define clregPair_h

#include "Monitor.h"
#include "MutualInformation.h"
#include "Schedule.h"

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

  /** Mutual information on one level, of about `count` samples that go through `chain` and then `worldToFrame`. */
  MutualInformation
  MetricOn(int shrink, int count, const PackedChain & chain, const AffineMap & worldToFrame, int mapCount) const;

  /** Mutual information on the finest level. */
  double
  SimilarityUnder(const PackedChain & chain) const;
};
} // namespace clreg

#endif
