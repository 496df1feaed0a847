#pragma once

#include "Compute/Executor.h"

#include <algorithm>
#include <mutex>

// Histograms of weighted votes in fixed point, whose sums depend on no order.
namespace clreg
{
/** `launch` gets zeroed cells in the form of the kernels' WideCounts.h. */
template <typename TLaunch>
std::vector<Wide>
CountOnDevice(const Executor & executor, std::size_t cellCount, const TLaunch & launch)
{
  const Buffer words = executor.Zeros<Unsigned>(2 * cellCount);
  launch(words);
  const std::vector<Unsigned> halves = executor.Download<Unsigned>(words, 2 * cellCount);
  std::vector<Wide>           cells(cellCount);
  for (std::size_t n = 0; n < cellCount; ++n)
  {
    cells[n] = halves[2 * n] + (Wide{ halves[2 * n + 1] } << 32U);
  }
  return cells;
}

/** `vote(begin, end, cells)` adds the votes of a range of the voters. */
template <typename TVote>
std::vector<Wide>
CountOnHost(const Executor & executor, std::size_t cellCount, std::ptrdiff_t voters, const TVote & vote)
{
  std::vector<Wide> cells(cellCount);
  std::mutex        mutex;
  const auto        voteRange = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    std::vector<Wide> own(cellCount);
    vote(begin, end, own.data());
    const std::scoped_lock lock(mutex);
    std::transform(own.begin(), own.end(), cells.begin(), cells.begin(), std::plus());
  };
  executor.ParallelFor(voters, std::max<std::ptrdiff_t>(2 * static_cast<std::ptrdiff_t>(cellCount), 2048), voteRange);
  return cells;
}
} // namespace clreg
