#ifndef clregSampleSums_h
#define clregSampleSums_h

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

/** The joint histogram, with the moving bin fastest. */
std::vector<std::uint64_t>
CountParzenVotes(const Executor & executor, const SampleList & list, const Buffer & seen, const ParzenBins & bins);

/** How much each sample's gradient counts: by `ratios` where there are any, else by `linear`. */
struct SampleWeights
{
  LinearWeight       linear{};
  ParzenBins         bins{};
  std::vector<float> ratios{};
};

void
WeighGradients(const Executor & executor, const SampleList & list, const Buffer & seen, const SampleWeights & weights);
} // namespace clreg

#endif
