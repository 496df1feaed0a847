#include "SampleSums.h"

#include "PairMetricProgram.h"

#include <algorithm>
#include <cstring>
#include <mutex>

namespace clreg
{
namespace
{
using Quad = Real4<float>;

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
    executor.ParallelFor(groups, 1,
                         [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                         {
                           for (std::ptrdiff_t group = begin; group < end; ++group)
                           {
                             const auto first = static_cast<int>(group * SamplesPerGroup);
                             (forMoments ? SumGroup<true>
                                         : SumGroup<false>)(HostData<Quad>(list.samples) + first,
                                                            HostData<Quad>(seen) + first,
                                                            std::min<int>(SamplesPerGroup, list.count - first), pivot,
                                                            HostData(sums) + 16 * group);
                           }
                         });
  }
  const std::vector<float> parts = executor.Download(sums, std::size_t{ 16 } * groups);
  ProductSums              total{};
  for (std::size_t n = 0; n < parts.size(); ++n)
  {
    total[n / 4 % 4][n % 4] += parts[n];
  }
  return total;
}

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
  executor.ParallelFor(list.count, 2 * static_cast<std::ptrdiff_t>(cells.size()),
                       [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                       {
                         std::vector<std::uint64_t> own(cells.size());
                         Vote(HostData<Quad>(list.samples) + begin, HostData<Quad>(seen) + begin, end - begin, bins,
                              own.data());
                         const std::scoped_lock lock(mutex);
                         std::transform(own.begin(), own.end(), cells.begin(), cells.begin(), std::plus());
                       });
  return cells;
}

void
WeighGradients(const Executor & executor, const SampleList & list, const Buffer & seen, const SampleWeights & weights)
{
  const Buffer ratios = weights.ratios.empty() ? Buffer() : executor.Upload(weights.ratios);
  if (executor.OnDevice())
  {
    executor.Launch({ PairMetricProgram, "WeighGradients" }, OverItems(list.count), list.samples, seen, list.count,
                    weights.linear, weights.bins, ratios);
    return;
  }
  executor.ParallelFor(list.count, 4096,
                       [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                       {
                         Pull(HostData<Quad>(list.samples) + begin, HostData<Quad>(seen) + begin, end - begin,
                              weights.linear, weights.bins, HostData(ratios));
                       });
}
} // namespace clreg
