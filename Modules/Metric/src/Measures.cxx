#include "Measures.h"

#include "Compute/Volume.h"
#include "Compute/Voxels.h"
#include "Compute/WideCounts.h"
#include "NeighborhoodMath.h"
#include "NeighborhoodProgram.h"
#include "PairMetricProgram.h"

#include <algorithm>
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
  const std::size_t cellCount = bins.count * bins.count;
  if (executor.OnDevice())
  {
    const int  span = std::clamp<int>(list.count / (8 * executor.Info().computeUnits), 256, SamplesPerGroup);
    const auto launch = [&](const Buffer & cells)
    {
      executor.Launch({ PairMetricProgram, "CountParzenVotes" }, OverGroups(DivideUp(list.count, span)), list.samples,
                      seen, list.count, span, bins, cells);
    };
    return CountOnDevice(executor, cellCount, launch);
  }
  const auto vote = [&](std::ptrdiff_t begin, std::ptrdiff_t end, Wide * cells)
  { Vote(HostData<Quad>(list.samples) + begin, HostData<Quad>(seen) + begin, end - begin, bins, cells); };
  return CountOnHost(executor, cellCount, list.count, vote);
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

// Returns the sum of the samples' correlations, and their count.
VoxelTotals
PullByWindows(const Executor & executor, const MetricSetup & setup, const SampleList & list, const Buffer & seen)
{
  const Extent size = ExtentOf(setup.domain.region.size);
  const Extent radius = ExtentOf(setup.windows.radius);
  const Extent samples{ list.count, 1, 1 };
  Buffer       means = executor.Zeros<Quad>(CountOf(size));
  Buffer       sums;
  ForEachVoxel<SpreadSample>(executor, { NeighborhoodProgram, "SpreadSamples" }, samples, size, list.samples, seen,
                             means);
  for (const int axis : { 0, 1 })
  {
    const Buffer pooledMeans = executor.Allocate<Quad>(CountOf(size));
    const Buffer pooledSums = executor.Allocate<Quad>(CountOf(size));
    ForEachVoxel<PoolWindow>(executor, { NeighborhoodProgram, "PoolWindows" }, size, axis, AlongAxis(radius, axis),
                             means, sums, pooledMeans, pooledSums);
    means = pooledMeans;
    sums = pooledSums;
  }
  return SumOverVoxels<PullByWindow>(executor, { NeighborhoodProgram, "PullByWindows" }, samples, size, radius.z,
                                     static_cast<float>(setup.windows.epsilon), means, sums, list.repeats, list.samples,
                                     seen);
}
} // namespace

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
  if (setup.kind == MetricKind::NeighborhoodCorrelation)
  {
    const VoxelTotals totals = PullByWindows(executor, setup, list, seen);
    result.validCount = static_cast<std::size_t>(totals.second);
    if (result.validCount == 0)
    {
      return {};
    }
    result.value = -totals.first / totals.second;
    return { isLocal ? 1 : 1 / totals.second, {}, {}, {}, true };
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
  if (weighing.isDone)
  {
    return;
  }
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
