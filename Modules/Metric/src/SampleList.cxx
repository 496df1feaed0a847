#include "SampleList.h"

#include "Compute/HostMemory.h"
#include "Compute/Volume.h"

#include <algorithm>
#include <numeric>

namespace clreg
{
namespace
{
constexpr std::ptrdiff_t Grain = 1024;

Quad
QuadOf(const Vector & vector, double last)
{
  return { static_cast<float>(vector[0]), static_cast<float>(vector[1]), static_cast<float>(vector[2]),
           static_cast<float>(last) };
}

/** Sorts samples into a B-spline's cells. */
struct CellFinder
{
  int          dimension;
  SplineTest   splineMoves;
  SplineLayout spline;
  AffineMap    toGrid = spline.knotToWorld.Inverse();
  Index        cells = IndexOf(CellsOf(spline.size, spline.order));
  int          beyond = static_cast<int>(Region{ {}, cells }.Count());

  int
  CellAt(const Vector & point, Quad & fractions) const
  {
    constexpr double doubt = 1e-3;
    const Vector     at = toGrid(point);
    const int        order = spline.order;
    Vector           t{};
    std::int64_t     cell = 0;
    double           depth = 1;
    for (int axis = dimension - 1; axis >= 0; --axis)
    {
      const auto   controlPoints = static_cast<int>(IndexOf(spline.size)[axis]);
      const double first = CellOf(at[axis], controlPoints, order);
      t[axis] = FractionOfCell(at[axis], first, order);
      cell = cell * cells[axis] + static_cast<std::int64_t>(first);
      depth = std::min({ depth, at[axis] - MarginOf(order), controlPoints - 1.0 - MarginOf(order) - at[axis] });
    }
    fractions = QuadOf(t, 0);
    return depth > doubt || (depth > -doubt && splineMoves(point)) ? static_cast<int>(cell) : beyond;
  }
};

int
NearestVoxel(const Quad & sample, Extent size)
{
  const auto nearest = [](float x, int length)
  { return x >= -0.5 && x < length - 0.5 ? static_cast<int>(std::floor(x + 0.5)) : -1; };
  const Extent at{ nearest(sample.x, size.x), nearest(sample.y, size.y), nearest(sample.z, size.z) };
  return std::min({ at.x, at.y, at.z }) < 0 ? -1 : (at.z * size.y + at.y) * size.x + at.x;
}

// Rounding would otherwise leave a voxel's own index a little off.
Vector
VoxelOf(std::ptrdiff_t offset, Extent size)
{
  const std::ptrdiff_t row = offset / size.x;
  const std::ptrdiff_t slice = row / size.y;
  return { static_cast<double>(offset % size.x), static_cast<double>(row % size.y), static_cast<double>(slice) };
}

Buffer
OnBackend(const Executor & executor, const Buffer & onHost, int count)
{
  if (!executor.OnDevice())
  {
    return onHost;
  }
  Buffer buffer = executor.Allocate<Quad>(count);
  executor.Write(buffer, onHost.get(), count * sizeof(Quad));
  return buffer;
}

/** `places` has each item's new place, or -1. */
Buffer
Rearranged(const Executor & executor, const Buffer & items, const int * places, std::ptrdiff_t count, int keptCount)
{
  Buffer rearranged = HostPool().Take(keptCount * sizeof(Quad));
  executor.ParallelFor(count, 16 * Grain,
                       OneByOne(
                         [&](std::ptrdiff_t n)
                         {
                           if (places[n] >= 0)
                           {
                             HostData<Quad>(rearranged)[places[n]] = HostData<Quad>(items)[n];
                           }
                         }));
  return rearranged;
}

/** Turns each key, unless it is -1, into its place in a stable sort. Returns each key's first place, then their count.
 */
std::vector<int>
RankByKey(int * keys, std::ptrdiff_t count, int keyCount)
{
  std::vector<int> firsts(keyCount + 1);
  std::for_each(keys, keys + count, [&](int key) { firsts[key + 1] += key >= 0 ? 1 : 0; });
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  std::vector<int> next = firsts;
  std::transform(keys, keys + count, keys, [&](int key) { return key >= 0 ? next[key]++ : -1; });
  return firsts;
}
} // namespace

SampleList::SampleList(const Executor & executor, const MetricSetup & setup, const std::optional<SplineLayout> & first)
{
  const bool hasSpline = first && first->order != FieldOrder;
  const auto finder =
    hasSpline ? std::optional(CellFinder{ setup.dimension, setup.newSplineTest(), *first }) : std::nullopt;
  const AffineMap toIndex = setup.domain.BufferToWorld().Inverse();
  const Extent    size = ExtentOf(setup.domain.region.size);
  const auto      total = static_cast<std::ptrdiff_t>(setup.sampleCount);
  Buffer          drawn = HostPool().Take(total * sizeof(Quad));
  const Buffer    fractions = HostPool().Take(hasSpline ? total * sizeof(Quad) : 0);
  const Buffer    keyBuffer = HostPool().Take(total * sizeof(int));
  int *           keys = HostData<int>(keyBuffer);
  const auto      drawRange = OneByOne(
    [&](std::ptrdiff_t n)
    {
      keys[n] = -1;
      if (const std::optional<FixedSample> sample = setup.sampleAt(n))
      {
        HostData<Quad>(drawn)[n] = QuadOf(setup.isDense ? VoxelOf(n, size) : toIndex(sample->point), sample->value);
        keys[n] = finder ? finder->CellAt(sample->point, HostData<Quad>(fractions)[n]) : 0;
      }
    });
  executor.ParallelFor(total, Grain, drawRange);

  count = movedCount = static_cast<int>(total);
  if (hasSpline || std::find(keys, keys + total, -1) != keys + total)
  {
    std::vector<int> firsts = RankByKey(keys, total, finder ? finder->beyond + 1 : 1);
    count = movedCount = firsts.back();
    drawn = Rearranged(executor, drawn, keys, total, count);
    if (hasSpline)
    {
      firsts.pop_back();
      movedCount = firsts.back();
      gather.emplace(executor, *first, firsts,
                     OnBackend(executor, Rearranged(executor, fractions, keys, total, count), movedCount));
    }
  }
  if (first && !hasSpline)
  {
    voxels.resize(count);
    std::transform(HostData<Quad>(drawn), HostData<Quad>(drawn) + count, voxels.begin(),
                   [size](const Quad & sample) { return NearestVoxel(sample, size); });
  }
  samples = OnBackend(executor, drawn, count);
  repeats = setup.repeats.empty() ? Buffer() : executor.Upload(setup.repeats);
}
} // namespace clreg
