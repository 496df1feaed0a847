#pragma once

#include "PairMetricMath.h"
#include "SampleList.h"

// The passes over a v4 metric's samples and what they have seen. PairMetricMath.h has the terms.
namespace clreg
{
using ProductSums = std::array<std::array<double, 4>, 4>;

/** Of FactorsOf, in an order that does not depend on the threads. */
ProductSums
SumProducts(
  const Executor & executor, const SampleList & list, const Buffer & seen, Point<float> pivot, bool forMoments);

/** The derivative by a sample's moving value, with stock ITK's sign, is `scale` times the sample's weight. That is by
 * `ratios` where there are any, else by `linear`. */
struct Weighing
{
  double             scale = 0;
  LinearWeight       linear{};
  ParzenBins         bins{};
  std::vector<float> ratios{};
  bool               isDone = false; ///< What the samples saw has become their pulls already.
};

ParzenBins
BinsOf(const MetricSetup & setup);

/** Fills the result's count, value and joint histogram. `isLocal` is for a field, where stock mean squares and
 * neighbourhood correlation do not divide by the count. */
Weighing
Measure(const Executor &    executor,
        const MetricSetup & setup,
        const SampleList &  list,
        const Buffer &      seen,
        bool                isLocal,
        MetricResult &      result);

void
WeighGradients(const Executor & executor, const SampleList & list, const Buffer & seen, const Weighing & weighing);
} // namespace clreg
