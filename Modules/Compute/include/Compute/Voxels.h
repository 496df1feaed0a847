#pragma once

#include "Compute/Executor.h"
#include "Voxel.h"

#include <algorithm>

// Runs a function of one voxel, written once in a *Math.h header, on either backend. It takes a Voxel and then the
// arguments, a Buffer as a pointer. Its kernel is one line of VoxelKernels.h. There are fewer than 2^31 voxels.
namespace clreg
{
/** Of the Summands of all voxels, in an order that does not depend on the threads. */
struct VoxelTotals
{
  double first = 0, second = 0, third = 0;
  double highest = -HUGE_VAL, lowest = HUGE_VAL;
};

namespace voxels
{
inline constexpr int HostSpan = 1024;

template <typename TParameter, typename TArgument>
TParameter
OnHost(const TArgument & argument)
{
  if constexpr (std::is_same_v<TArgument, Buffer>)
  {
    return static_cast<TParameter>(argument.get());
  }
  else
  {
    static_assert(std::is_same_v<TParameter, TArgument>, "A kernel takes its arguments' bytes as they are.");
    return argument;
  }
}

template <auto Function, typename... TParameters>
CLREG_VECTORIZED Summands
VisitSpan(const Extent size, int offset, const TParameters... parameters)
{
  const int end = static_cast<int>(std::min(CountOf(size), std::ptrdiff_t{ offset } + HostSpan));
  Summands  sums = SummandsOf(0, 0, 0);
  while (offset < end)
  {
    const int    row = offset / size.x;
    const Extent first{ offset % size.x, row % size.y, row / size.y };
    const int    count = std::min(size.x - first.x, end - offset);
    CLREG_SIMD
    for (int n = 0; n < count; ++n)
    {
      const Voxel voxel{ { first.x + n, first.y, first.z }, size, offset + n };
      if constexpr (std::is_void_v<decltype(Function(voxel, parameters...))>)
      {
        Function(voxel, parameters...);
      }
      else
      {
        sums = Combined(sums, Function(voxel, parameters...));
      }
    }
    offset += count;
  }
  return sums;
}

template <auto Function, typename TResult, typename... TParameters, typename... TArguments>
std::vector<Summands>
VisitAll(TResult (* /*signature*/)(Voxel, TParameters...),
         const Executor & executor,
         Extent           size,
         const TArguments &... arguments)
{
  std::vector<Summands> parts((CountOf(size) + HostSpan - 1) / HostSpan);
  const auto            visit = [&](std::ptrdiff_t span)
  { parts[span] = VisitSpan<Function>(size, static_cast<int>(span * HostSpan), OnHost<TParameters>(arguments)...); };
  executor.ParallelFor(static_cast<std::ptrdiff_t>(parts.size()), 1, OneByOne(visit));
  return parts;
}
} // namespace voxels

/** No voxel may read what another writes. */
template <auto Function, typename... TArguments>
void
ForEachVoxel(const Executor & executor, const Kernel & kernel, Extent size, const TArguments &... arguments)
{
  if (executor.OnDevice())
  {
    executor.Launch(kernel, OverItems(size), size, arguments...);
  }
  else
  {
    voxels::VisitAll<Function>(decltype(Function){}, executor, size, arguments...);
  }
}

/** The same for a function that returns Summands. It waits for the device. */
template <auto Function, typename... TArguments>
VoxelTotals
SumOverVoxels(const Executor & executor, const Kernel & kernel, Extent size, const TArguments &... arguments)
{
  std::vector<Summands> parts;
  if (executor.OnDevice())
  {
    constexpr int groupItems = 256;
    constexpr int usualGroups = 1024;
    const auto    count = static_cast<int>(CountOf(size));
    const int     span = groupItems * std::min(DivideUp(count, groupItems * usualGroups), 64);
    const int     groups = DivideUp(count, span);
    const Buffer  onDevice = executor.Allocate<Summands>(groups);
    executor.Launch(kernel, OverGroups(groups).EachReading(std::size_t{ 32 } * span), size, span, onDevice,
                    arguments...);
    parts = executor.Download<Summands>(onDevice, groups);
  }
  else
  {
    parts = voxels::VisitAll<Function>(decltype(Function){}, executor, size, arguments...);
  }
  VoxelTotals totals;
  for (const Summands & part : parts)
  {
    totals = { totals.first + part.first, totals.second + part.second, totals.third + part.third,
               std::max<double>(totals.highest, part.highest), std::min<double>(totals.lowest, part.lowest) };
  }
  return totals;
}
} // namespace clreg
