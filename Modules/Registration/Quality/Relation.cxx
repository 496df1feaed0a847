#include "Quality/Relation.h"

#include "Images/Inputs.h"
#include "Quality/Verdict.h"

#include <algorithm>

namespace clreg
{
namespace
{
// Smooth shapes have no peak either, but they align far better than any two unrelated ones can be made to.
constexpr double LeastPeak = 0.02;
constexpr double AlignmentByChance = 0.08;
constexpr double DeviationsByChance = 7;
constexpr double LeastOwnPeak = 0.5; // Of an image against itself.
} // namespace

double
AlignmentOf(const Overlay::EdgeSums & sums)
{
  if (sums[SumOfParallel] <= 0)
  {
    return 0;
  }
  // What shuffling one image's directions would leave, which is more where both have a grain.
  const double weights = sums[SumOfWeights];
  double       chance = 0;
  for (int entry = 0; entry < 6; ++entry)
  {
    chance +=
      (entry < 3 ? 1 : 2) * sums[SumOfFixedSpread + entry] * sums[SumOfWarpedSpread + entry] / (weights * weights);
  }
  return (sums[SumOfParallel] / weights - chance) / std::max(1 - chance, 1e-6);
}

Relation
RelationUnder(const Pair & pair, const PackedChain & chain, int shrink, bool findsPeak, bool usesMasks)
{
  const Overlay                        overlay(pair, chain, shrink, usesMasks);
  const std::vector<Overlay::EdgeSums> sides = overlay.SumEdges(findsPeak ? 7 : 1);
  const Overlay::EdgeSums &            own = sides[0];
  const double                         room =
    own[SumOfCounted] * overlay.rule.step * std::abs(pair.fixed.At(shrink).image.indexToWorld.Determinant());
  const double movingRoom =
    pair.moving.room / std::pow(MeanScaleOf(LinearPartOf(chain), pair.dimension), pair.dimension);
  Relation relation{ std::min(room / std::min(pair.fixed.room, movingRoom), 1.0), AlignmentOf(own),
                     own[SumOfParallel] > 0 ? own[SumOfSignedParallel] / own[SumOfParallel] : 0 };
  relation.voxels = own[SumOfCounted] * overlay.rule.step;
  double weights = 0;
  for (auto side = sides.begin() + 1; side != sides.end(); ++side)
  {
    relation.peak += (*side)[SumOfWeights] * (relation.alignment - AlignmentOf(*side));
    weights += (*side)[SumOfWeights];
  }
  relation.peak /= weights > 0 ? weights : 1;
  return relation;
}

std::optional<Relation>
RelationAboveNoise(const Pair & pair, const PackedChain & chain, const Relation & judged)
{
  const int shrink = pair.coarsestShrink / 2;
  if (shrink <= JudgingShrink(pair) || judged.alignment > WeakAlignment)
  {
    return {};
  }
  const Relation coarse = RelationUnder(pair, chain, shrink, true);
  const bool     isPlain =
    std::min(coarse.alignment, std::abs(coarse.agreement)) > std::max(WeakAlignment, 2 * judged.alignment);
  return isPlain ? std::optional(coarse) : std::nullopt;
}

bool
IsByChance(double alignment, double voxels)
{
  return alignment < std::max(AlignmentByChance, DeviationsByChance / std::sqrt(voxels));
}

double
OddsOf(const Relation & relation)
{
  return std::max(relation.alignment, 0.01) / std::max(1 - relation.alignment, 1e-9);
}

bool
SaysLittle(const Relation & relation)
{
  return relation.peak < LeastPeak && relation.alignment < MostAlignmentByLuck;
}

bool
AreSmooth(const Pair & pair)
{
  const auto isSmooth = [&](const PreparedImage & image)
  {
    return RelationUnder(pair.Showing({ image, image }), { { AffineMap() }, {} }, JudgingShrink(pair), true).peak <
           LeastOwnPeak;
  };
  return isSmooth(pair.fixed) && isSmooth(pair.moving);
}
} // namespace clreg
