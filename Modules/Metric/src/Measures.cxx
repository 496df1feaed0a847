#include "Measures.h"

#include <numeric>

namespace clreg
{
namespace
{
// The places of FactorsOf's terms.
constexpr int Fixed = 0;
constexpr int Moving = 1;
constexpr int Difference = 2;
constexpr int One = 3;

Weighing
MeanSquares(const ProductSums & sums, bool isLocal, MetricResult & result)
{
  result.value = sums[Difference][Difference] / sums[One][One];
  return { { { 0, 0, 1, -1 } }, isLocal ? 2 : 2 / sums[One][One] };
}

// `sums` are about `pivot`, which is near the means.
Weighing
Correlation(const ProductSums & sums, Point<float> pivot, MetricResult & result)
{
  const double count = sums[One][One];
  const auto   centred = [&](int a, int b) { return sums[a][b] - sums[a][One] * sums[b][One] / count; };
  const double fixed = centred(Fixed, Fixed);
  const double moving = centred(Moving, Moving);
  const double shared = centred(Fixed, Moving);
  if (fixed * moving <= std::numeric_limits<double>::epsilon())
  {
    result.value = 0;
    return {};
  }
  result.value = -shared * shared / (fixed * moving);
  return { { { pivot.x, pivot.y, 1, static_cast<float>(-shared / moving) } }, 2 * shared / (fixed * moving) };
}

ParzenBins
BinsOf(const MetricSetup & setup)
{
  // Only a mask leaves values outside the range. Without one, rounding must not push any out.
  const float unbounded = -0.9F * CLREG_UNSEEN;
  const auto  lowest = static_cast<float>(setup.lowest);
  return { lowest, static_cast<float>((setup.bins - 4) / (setup.highest - setup.lowest)),
           setup.movingMask ? lowest : -unbounded, setup.movingMask ? static_cast<float>(setup.highest) : unbounded,
           setup.bins };
}

Weighing
Mattes(const std::vector<std::uint64_t> & cells, const ParzenBins & bins, MetricResult & result)
{
  const std::uint64_t total = std::accumulate(cells.begin(), cells.end(), std::uint64_t{});
  result.validCount = total >> VoteBits;
  if (total == 0)
  {
    return {};
  }
  std::vector<double> fixed(bins.count);
  std::vector<double> moving(bins.count);
  result.jointPdf.resize(cells.size());
  for (std::size_t n = 0; n < cells.size(); ++n)
  {
    result.jointPdf[n] = static_cast<double>(cells[n]) / static_cast<double>(total);
    fixed[n / bins.count] += result.jointPdf[n];
    moving[n % bins.count] += result.jointPdf[n];
  }
  Weighing weighing{ { {}, bins, std::vector<float>(cells.size()) },
                     bins.binsPerValue / static_cast<double>(result.validCount) };
  double   information = 0;
  for (std::size_t n = 0; n < cells.size(); ++n)
  {
    if (cells[n] > 0)
    {
      const double ratio = std::log(result.jointPdf[n] / moving[n % bins.count]);
      information += result.jointPdf[n] * ratio;
      weighing.weights.ratios[n] = static_cast<float>(ratio);
    }
  }
  for (const double share : fixed)
  {
    information -= share > 0 ? share * std::log(share) : 0;
  }
  result.value = -information;
  return weighing;
}
} // namespace

Weighing
Measure(const Executor &    executor,
        const MetricSetup & setup,
        const SampleList &  list,
        const Buffer &      seen,
        bool                isLocal,
        MetricResult &      result)
{
  if (setup.kind == MetricKind::Mattes)
  {
    const ParzenBins bins = BinsOf(setup);
    return Mattes(CountParzenVotes(executor, list, seen, bins), bins, result);
  }
  const ProductSums sums = SumProducts(executor, list, seen, {}, false);
  const double      count = sums[One][One];
  result.validCount = static_cast<std::size_t>(count);
  if (result.validCount == 0)
  {
    return {};
  }
  if (setup.kind == MetricKind::MeanSquares)
  {
    return MeanSquares(sums, isLocal, result);
  }
  const Point<float> means{ static_cast<float>(sums[Fixed][One] / count), static_cast<float>(sums[Moving][One] / count),
                            0 };
  return Correlation(SumProducts(executor, list, seen, means, false), means, result);
}
} // namespace clreg
