#include "Measures.h"

#include "PairMetricProgram.h"

#include <algorithm>
#include <mutex>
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

// Short runs in float keep the loop in vectors without losing digits.
template <bool ForMoments>
CLREG_VECTORIZED void
SumGroup(const Quad * samples, const Quad * seen, int count, Point<float> pivot, float * sums)
{
  constexpr int run = 64;
  double        totals[16] = {};
  for (int first = 0; first < count; first += run)
  {
    float rows[4][4] = {};
    for (int n = first; n < std::min(first + run, count); ++n)
    {
      Quad left;
      Quad right;
      FactorsOf(samples[n], seen[n], pivot, ForMoments, &left, &right);
      const float factors[4] = { left.x, left.y, left.z, left.w };
      const float terms[4] = { right.x, right.y, right.z, right.w };
      for (int entry = 0; entry < 16; ++entry)
      {
        rows[entry / 4][entry % 4] += factors[entry / 4] * terms[entry % 4];
      }
    }
    for (int entry = 0; entry < 16; ++entry)
    {
      totals[entry] += rows[entry / 4][entry % 4];
    }
  }
  std::transform(totals, totals + 16, sums, [](double total) { return static_cast<float>(total); });
}

CLREG_VECTORIZED void
Vote(const Quad * samples, const Quad * seen, std::ptrdiff_t count, const ParzenBins bins, std::uint64_t * cells)
{
  constexpr std::ptrdiff_t run = 64;
  for (std::ptrdiff_t first = 0; first < count; first += run)
  {
    const std::ptrdiff_t length = std::min(run, count - first);
    int                  places[run];
    Unsigned             votes[run][4];
    for (std::ptrdiff_t n = 0; n < length; ++n)
    {
      float t = 0;
      places[n] = ParzenCell(bins, samples[first + n].w, seen[first + n].w, &t);
      ParzenVotes(t, votes[n]);
    }
    for (std::ptrdiff_t n = 0; n < length; ++n)
    {
      for (int bin = 0; bin < 4 && places[n] >= 0; ++bin)
      {
        cells[places[n] + bin] += votes[n][bin];
      }
    }
  }
}

CLREG_VECTORIZED void
Pull(const Quad *       samples,
     Quad *             seen,
     std::ptrdiff_t     count,
     const LinearWeight linear,
     const ParzenBins   bins,
     const float *      ratios)
{
  for (std::ptrdiff_t n = 0; n < count; ++n)
  {
    seen[n] = PullOf(samples[n].w, seen[n], linear, bins, ratios);
  }
}

// The joint histogram, with the moving bin fastest.
std::vector<std::uint64_t>
CountParzenVotes(const Executor & executor, const SampleList & list, const Buffer & seen, const ParzenBins & bins)
{
  std::vector<std::uint64_t> cells(bins.count * bins.count);
  if (executor.OnDevice())
  {
    const int    span = std::clamp<int>(list.count / (8 * executor.Info().computeUnits), 256, SamplesPerGroup);
    const Buffer words = executor.Zeros<Unsigned>(2 * cells.size());
    executor.Launch({ PairMetricProgram, "CountParzenVotes" }, OverGroups(DivideUp(list.count, span)), list.samples,
                    seen, list.count, span, bins, words);
    const std::vector<Unsigned> halves = executor.Download<Unsigned>(words, 2 * cells.size());
    for (std::size_t n = 0; n < cells.size(); ++n)
    {
      cells[n] = halves[2 * n] + (std::uint64_t{ halves[2 * n + 1] } << 32U);
    }
    return cells;
  }
  std::mutex mutex;
  const auto voteRange = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    std::vector<std::uint64_t> own(cells.size());
    Vote(HostData<Quad>(list.samples) + begin, HostData<Quad>(seen) + begin, end - begin, bins, own.data());
    const std::scoped_lock lock(mutex);
    std::transform(own.begin(), own.end(), cells.begin(), cells.begin(), std::plus());
  };
  executor.ParallelFor(list.count, 2 * static_cast<std::ptrdiff_t>(cells.size()), voteRange);
  return cells;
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
  return { 2 * shared / (fixed * moving), { pivot.x, pivot.y, 1, static_cast<float>(-shared / moving) } };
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
  Weighing weighing{ bins.binsPerValue / static_cast<double>(result.validCount), {}, bins };
  weighing.ratios.resize(cells.size());
  double information = 0;
  for (std::size_t n = 0; n < cells.size(); ++n)
  {
    if (cells[n] > 0)
    {
      const double ratio = std::log(result.jointPdf[n] / moving[n % bins.count]);
      information += result.jointPdf[n] * ratio;
      weighing.ratios[n] = static_cast<float>(ratio);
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

ProductSums
SumProducts(
  const Executor & executor, const SampleList & list, const Buffer & seen, Point<float> pivot, bool forMoments)
{
  const int    groups = DivideUp(list.count, SamplesPerGroup);
  const Buffer sums = executor.Allocate(std::size_t{ 16 } * groups);
  if (executor.OnDevice())
  {
    executor.Launch({ PairMetricProgram, "SumProducts" }, OverGroups(groups), list.samples, seen, list.count, pivot,
                    forMoments ? 1 : 0, sums);
  }
  else
  {
    const auto sumGroup = forMoments ? SumGroup<true> : SumGroup<false>;
    const auto sumGroups = OneByOne(
      [&](std::ptrdiff_t group)
      {
        const auto first = static_cast<int>(group * SamplesPerGroup);
        sumGroup(HostData<Quad>(list.samples) + first, HostData<Quad>(seen) + first,
                 std::min<int>(SamplesPerGroup, list.count - first), pivot, HostData(sums) + 16 * group);
      });
    executor.ParallelFor(groups, 1, sumGroups);
  }
  const std::vector<float> parts = executor.Download(sums, std::size_t{ 16 } * groups);
  ProductSums              total{};
  for (std::size_t n = 0; n < parts.size(); ++n)
  {
    total[n / 4 % 4][n % 4] += parts[n];
  }
  return total;
}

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
    result.value = sums[Difference][Difference] / count;
    return { isLocal ? 2 : 2 / count, { 0, 0, 1, -1 } };
  }
  const Point<float> means{ static_cast<float>(sums[Fixed][One] / count), static_cast<float>(sums[Moving][One] / count),
                            0 };
  return Correlation(SumProducts(executor, list, seen, means, false), means, result);
}

void
WeighGradients(const Executor & executor, const SampleList & list, const Buffer & seen, const Weighing & weighing)
{
  const Buffer ratios = weighing.ratios.empty() ? Buffer() : executor.Upload(weighing.ratios);
  if (executor.OnDevice())
  {
    executor.Launch({ PairMetricProgram, "WeighGradients" }, OverItems(list.count), list.samples, seen, list.count,
                    weighing.linear, weighing.bins, ratios);
    return;
  }
  const auto pullRange = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    Pull(HostData<Quad>(list.samples) + begin, HostData<Quad>(seen) + begin, end - begin, weighing.linear,
         weighing.bins, HostData(ratios));
  };
  executor.ParallelFor(list.count, 4096, pullRange);
}
} // namespace clreg
