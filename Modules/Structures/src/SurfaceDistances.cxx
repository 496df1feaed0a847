#include "Structures/SurfaceDistances.h"

#include "Compute/Volume.h"
#include "Compute/Voxels.h"
#include "DistanceTransformMath.h"
#include "DistanceTransformProgram.h"
#include "Structures/Runs.h"

#include <numeric>

namespace clreg
{
namespace
{
struct VoxelList
{
  Extent count;
  Buffer offsets; // In the box.
};

VoxelList
ListSurface(const Executor & executor, const Runs & runs, const Index & size, const Region & box)
{
  const Runs       surface = SurfaceOf(runs, size);
  std::vector<int> offsets(VoxelsIn(surface));
  auto             next = offsets.begin();
  for (const VoxelRun & run : surface)
  {
    std::iota(next, next + (run.end - run.first), static_cast<int>(OffsetInBox(run.first, size, box)));
    next += run.end - run.first;
  }
  return { { static_cast<int>(offsets.size()), 1, 1 }, executor.Upload(offsets) };
}

std::vector<float>
DistancesTo(
  const Executor & executor, const VoxelList & sites, const VoxelList & queries, Extent box, const Vector & spacing)
{
  const auto   along = [&](int axis) { return static_cast<float>(spacing[axis]); };
  const Buffer values = executor.Zeros(CountOf(box));
  const Buffer stack = executor.Allocate<int>(CountOf(box));
  const Buffer envelope = executor.Allocate(CountOf(box));
  const Buffer distances = executor.Allocate(queries.count.x);
  ForEachVoxel<MarkSiteAt>(executor, { DistanceTransformProgram, "MarkSites" }, sites.count, sites.offsets, values);
  ForEachVoxel<SweepAlongYAt>(executor, { DistanceTransformProgram, "SweepAlongY" }, { box.x, 1, box.z }, box.y,
                              along(1), values);
  ForEachVoxel<LowerEnvelopeAlongZAt>(executor, { DistanceTransformProgram, "LowerEnvelopeAlongZ" },
                                      { box.x, box.y, 1 }, box.z, along(2), values, stack, envelope);
  ForEachVoxel<SearchAlongXAt>(executor, { DistanceTransformProgram, "SearchAlongX" }, queries.count, box.x, along(0),
                               queries.offsets, envelope, distances);
  return executor.Download(distances, queries.count.x);
}
} // namespace

std::vector<float>
SurfaceDistances(const Executor & executor, const Runs & a, const Runs & b, const Index & size, const Vector & spacing)
{
  const Region             box = BoxAround({ &a, &b }, size);
  const VoxelList          ofA = ListSurface(executor, a, size, box);
  const VoxelList          ofB = ListSurface(executor, b, size, box);
  std::vector<float>       distances = DistancesTo(executor, ofB, ofA, ExtentOf(box.size), spacing);
  const std::vector<float> back = DistancesTo(executor, ofA, ofB, ExtentOf(box.size), spacing);
  distances.insert(distances.end(), back.begin(), back.end());
  return distances;
}
} // namespace clreg
