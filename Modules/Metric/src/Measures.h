#ifndef clregMeasures_h
#define clregMeasures_h

#include "SampleSums.h"

namespace clreg
{
/** The derivative by a sample's moving value, with stock ITK's sign, is `scale` times the sample's weight. */
struct Weighing
{
  SampleWeights weights;
  double        scale = 0;
};

/** Fills the result's count, value and joint histogram. `isLocal` is for a field, where stock mean squares does not
 * divide by the count. */
Weighing
Measure(const Executor &    executor,
        const MetricSetup & setup,
        const SampleList &  list,
        const Buffer &      seen,
        bool                isLocal,
        MetricResult &      result);
} // namespace clreg

#endif
