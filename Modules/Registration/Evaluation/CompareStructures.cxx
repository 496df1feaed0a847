#include "Compute/BackendChoice.h"
#include "Compute/Text.h"
#include "Evaluation/Distances.h"
#include "Structures/Pairing.h"
#include "Structures/Runs.h"
#include "Structures/SurfaceDistances.h"
#include "clregFields.h"

namespace clreg
{
namespace
{
constexpr std::int64_t JacobianSlabVoxels = 1 << 23;
constexpr double       DistanceCoreSecondsPerVoxel = 2e-8; // Of a structure's box.

Execution
CalledBy(Execution execution, const char * caller)
{
  execution.caller = caller;
  return execution;
}

void
WidenRange(const float * first, const float * end, std::array<double, 2> & range)
{
  float lowest = INFINITY;
  float highest = -INFINITY;
  for (; first != end; ++first)
  {
    lowest = std::min(lowest, *first);
    highest = std::max(highest, *first);
  }
  range = { std::min<double>(range[0], lowest), std::max<double>(range[1], highest) };
}

// A slab at a time, since the whole field would take three times the memory of anything else here.
void
MeasureDeterminants(const Execution &                 execution,
                    const Structures &                grid,
                    const Chain &                     chain,
                    int                               dimension,
                    const std::vector<const Runs *> & regions,
                    StructureComparison &             comparison)
{
  const Index &      size = grid.size;
  const std::int64_t slice = size[0] * size[1];
  const std::int64_t depth = std::clamp<std::int64_t>(JacobianSlabVoxels / slice, 1, size[2]);
  const Buffer       room = Executor(nullptr, execution.threads).Allocate(slice * depth);
  const float *      values = HostData(room);
  for (std::int64_t z = 0; z < size[2]; z += depth)
  {
    const Region slab{ { 0, 0, z }, { size[0], size[1], std::min(depth, size[2] - z) } };
    JacobianOfChain(execution, chain, { room.get(), PixelType::Float32, slab, grid.indexToWorld }, size, dimension);
    WidenRange(values, values + slab.Count(), comparison.jacobian.range);
    comparison.jacobian.foldedVoxels +=
      std::count_if(values, values + slab.Count(), [](float determinant) { return determinant <= 0; });
    for (std::size_t n = 0; n < regions.size(); ++n)
    {
      for (const VoxelRun & run : Intersection({ { 0, slab.size[2] * slice } }, *regions[n], -z * slice))
      {
        WidenRange(values + run.first, values + run.end, comparison.pairs[n].jacobian);
      }
    }
  }
}

void
MeasureJacobian(const Execution &                 execution,
                const Structures &                grid,
                const Chain &                     chain,
                int                               dimension,
                const std::vector<const Runs *> & regions,
                StructureComparison &             comparison)
{
  const bool   deforms = KnotCountOf(chain) > 0;
  const bool   isMeasured = deforms && *std::min_element(grid.size.begin(), grid.size.begin() + dimension) > 1;
  const double constant = deforms ? NAN : LinearPartOf(chain).Determinant();
  comparison.jacobian = { isMeasured ? std::array{ HUGE_VAL, -HUGE_VAL } : std::array{ constant, constant },
                          constant <= 0 ? Region{ {}, grid.size }.Count() : 0 };
  for (StructureFigures & figures : comparison.pairs)
  {
    figures.jacobian = comparison.jacobian.range;
  }
  if (isMeasured)
  {
    MeasureDeterminants(execution, grid, chain, dimension, regions, comparison);
  }
}

void
MeasureSurfaces(const Execution &                                execution,
                const Structures &                               grid,
                const std::array<std::vector<const Runs *>, 2> & regions,
                std::vector<StructureFigures> &                  pairs)
{
  Workload workload;
  workload.details = std::to_string(pairs.size()) + " structures on " + SizeText(grid.size);
  for (std::size_t n = 0; n < pairs.size(); ++n)
  {
    const std::size_t voxels = BoxAround({ regions[0][n], regions[1][n] }, grid.size).Count();
    if (voxels >= std::size_t{ 1 } << 31U)
    {
      throw InputError(grid.name + ": has a structure that spans 2^31 voxels or more");
    }
    workload.coreSeconds += DistanceCoreSecondsPerVoxel * static_cast<double>(voxels);
    workload.largestBufferBytes = std::max(workload.largestBufferBytes, sizeof(float) * voxels);
  }
  workload.deviceBytes = 3 * workload.largestBufferBytes;
  const auto measure = [&](const Executor & executor)
  {
    for (std::size_t n = 0; n < pairs.size(); ++n)
    {
      const Distances distances =
        SummaryOfDistances(regions[1][n]->empty() ? std::vector<float>()
                                                  : SurfaceDistances(executor, *regions[0][n], *regions[1][n],
                                                                     grid.size, grid.indexToWorld.Scales()));
      pairs[n].meanSurfaceDistance = distances.mean;
      pairs[n].hd95 = distances.percentile95;
    }
  };
  RunOnBackend(CalledBy(execution, "CLRegistrationQualityFilter"), workload, measure);
}
} // namespace

StructureComparison
CompareStructures(const Execution &  execution,
                  const Structures & fixed,
                  const Structures & moving,
                  const Chain &      chain,
                  int                dimension,
                  bool               isQuick)
{
  const Pairing                            pairing(fixed, moving);
  StructureComparison                      comparison{ {}, pairing.Unpaired(), {} };
  const Structures                         warped = pairing.places.empty() ? Structures()
                                                                           : Warped(CalledBy(execution, "CLResampleImageFilter"), moving, chain,
                                                                                    fixed.size, fixed.indexToWorld);
  std::array<std::vector<const Runs *>, 2> regions;
  for (const auto & [inFixed, inMoving] : pairing.places)
  {
    const Structure & own = fixed.all[inFixed];
    const Structure & partner = warped.all[inMoving];
    const auto        voxels = [](const Runs & runs) { return static_cast<double>(VoxelsIn(runs)); };
    comparison.pairs.push_back(
      { own.label, own.name.empty() ? partner.name : own.name,
        2 * voxels(Intersection(own.runs, partner.runs)) / (voxels(own.runs) + voxels(partner.runs)),
        voxels(partner.runs) / voxels(own.runs) });
    regions[0].push_back(&own.runs);
    regions[1].push_back(&partner.runs);
  }
  if (!isQuick)
  {
    MeasureJacobian(execution, fixed, chain, dimension, regions[0], comparison);
    pairing.places.empty() ? void() : MeasureSurfaces(execution, fixed, regions, comparison.pairs);
  }
  return comparison;
}

double
StructureComparison::MeanDice() const
{
  return std::accumulate(pairs.begin(), pairs.end(), 0.0,
                         [](double sum, const StructureFigures & one) { return sum + one.dice; }) /
         static_cast<double>(pairs.size());
}
} // namespace clreg
