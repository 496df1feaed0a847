#include "Quality/VolumeChange.h"

#include "Transform/MapGrid.h"
#include "VolumeMath.h"
#include "VolumeProgram.h"

#include <algorithm>

namespace clreg
{
namespace
{
constexpr int ProbesAcross = 24;

// Voxels side by side whose neighbours lie at the same offsets.
CLREG_VECTORIZED void
FindFactorsAlongRow(const float * places, Extent size, Extent first, std::ptrdiff_t count, float * factors)
{
  const Neighbours     neighbours = VoxelNeighboursOf(size, first);
  const std::ptrdiff_t begin = (std::ptrdiff_t{ first.z } * size.y + first.y) * size.x + first.x;
  CLREG_SIMD
  for (std::ptrdiff_t n = begin; n < begin + count; ++n)
  {
    factors[n] = VolumeFactor(places + n, CountOf(size), neighbours);
  }
}

// From a grid's indices to three planes of places. About the middle its axes are uncorrelated, so each column is fitted
// by itself.
AffineMap
NearestAffine(const std::vector<float> & places, const Index & size)
{
  const std::int64_t count = size[0] * size[1] * size[2];
  const auto         middle = [&](int axis) { return static_cast<double>(size[axis] - 1) / 2; };
  AffineMap          map;
  for (std::int64_t n = 0; n < count; ++n)
  {
    const Index at{ n % size[0], n / size[0] % size[1], n / size[0] / size[1] };
    for (int row = 0; row < 3; ++row)
    {
      const double move = (places[row * count + n] - static_cast<double>(at[row])) / static_cast<double>(count);
      map.rows[row][3] += move;
      for (int axis = 0; axis < 3; ++axis)
      {
        const double variance = std::max(middle(axis) * (middle(axis) + 1) / 3, 0.25);
        const double slope = move * (static_cast<double>(at[axis]) - middle(axis)) / variance;
        map.rows[row][axis] += slope;
        map.rows[row][3] -= slope * middle(axis);
      }
    }
  }
  return map;
}

// A lattice over the fixed image's box.
Volume
ProbesOf(const Pair & pair)
{
  const ImageLevel & level = pair.fixed.At(1);
  const Index        voxels = IndexOf(level.image.size);
  const Vector       lengths = (level.image.indexToWorld.Inverse() * pair.fixed.boxToWorld).Scales();
  Index              size{};
  Vector             steps{};
  for (int axis = 0; axis < 3; ++axis)
  {
    size[axis] = voxels[axis] > 1 ? ProbesAcross : 1;
    steps[axis] = voxels[axis] > 1 ? lengths[axis] / (ProbesAcross - 1) : 1;
  }
  const AffineMap probeToWorld = AffineMap::Translation(pair.fixed.boxToWorld({})) *
                                 level.image.indexToWorld.WithoutOffset() * AffineMap::Scaling(steps);
  return { {}, ExtentOf(size), probeToWorld };
}
} // namespace

Volume
VolumeFactorsOn(const Executor & executor, const Volume & grid, const PackedChain & chain, Buffer places)
{
  const Extent size = grid.size;
  places = places ? places : executor.Allocate(3 * CountOf(size));
  Volume factors{ executor.Allocate(CountOf(size)), size, grid.indexToWorld };
  MapGrid(executor, Compile<float>(chain, grid.indexToWorld, (LinearPartOf(chain) * grid.indexToWorld).Inverse()), size,
          places);
  if (executor.OnDevice())
  {
    executor.Launch({ VolumeProgram, "FindVolumeFactors" }, OverItems(size), places, size, factors.values);
    return factors;
  }
  const auto findRow = [&](std::ptrdiff_t row)
  {
    for (const auto & [x, count] : { std::pair(0, 1), { 1, size.x - 2 }, { size.x - 1, 1 } })
    {
      FindFactorsAlongRow(HostData(places), size, { x, static_cast<int>(row % size.y), static_cast<int>(row / size.y) },
                          count, HostData(factors.values));
    }
  };
  executor.ParallelForRows(size, OneByOne(findRow));
  return factors;
}

std::array<double, 2>
VolumeChangeUnder(const Pair & pair, const PackedChain & chain)
{
  const Volume         probes = ProbesOf(pair);
  const std::ptrdiff_t count = CountOf(probes.size);
  std::vector<float>   changes = pair.executor.Download(VolumeFactorsOn(pair.executor, probes, chain).values, count);
  const auto           hundredth = [&](auto isBefore)
  {
    std::partial_sort(changes.begin(), changes.begin() + count / 100 + 1, changes.end(), isBefore);
    return changes[count / 100];
  };
  return { hundredth(std::less()), hundredth(std::greater()) };
}

AffineMap
NearestAffineUnder(const Pair & pair, const PackedChain & chain)
{
  const Volume    probes = ProbesOf(pair);
  const AffineMap toTarget = LinearPartOf(chain) * probes.indexToWorld;
  const Buffer    places = pair.executor.Allocate(3 * CountOf(probes.size));
  MapGrid(pair.executor, Compile<float>(chain, probes.indexToWorld, toTarget.Inverse()), probes.size, places);
  return toTarget * NearestAffine(pair.executor.Download(places, 3 * CountOf(probes.size)), IndexOf(probes.size)) *
         probes.indexToWorld.Inverse();
}
} // namespace clreg
