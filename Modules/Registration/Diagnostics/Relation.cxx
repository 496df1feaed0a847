#include "Diagnostics/Relation.h"

#include "Images/Inputs.h"

#include <algorithm>
#include <numeric>

namespace clreg
{
namespace
{
// Smooth shapes have no peak either, but they align far better than any two unrelated ones can be made to.
constexpr double LeastPeak = 0.02;
constexpr double MostAlignmentByLuck = 0.3;

double
Dot(const Vector & a, const Vector & b)
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// Each voxel weighs as much as the geometric mean of its two gradients, so that flat regions say nothing.
struct EdgeSums
{
  double                weights = 0;
  double                parallel = 0;
  double                signedParallel = 0;
  std::array<Vector, 3> fixedSpread{};
  std::array<Vector, 3> warpedSpread{};

  void
  Add(const float (&fixed)[3], const float (&warped)[3])
  {
    const double fixedSquare = SquareOf(fixed);
    const double warpedSquare = SquareOf(warped);
    if (fixedSquare > 0 && warpedSquare > 0)
    {
      const double lengths = std::sqrt(fixedSquare * warpedSquare);
      const double cosine = (fixed[0] * warped[0] + fixed[1] * warped[1] + fixed[2] * warped[2]) / lengths;
      const double weight = std::sqrt(lengths);
      weights += weight;
      parallel += weight * cosine * cosine;
      signedParallel += weight * cosine * std::abs(cosine);
      const double ofFixed = weight / fixedSquare;
      const double ofWarped = weight / warpedSquare;
      for (int entry = 0; entry < 9; ++entry)
      {
        fixedSpread[entry / 3][entry % 3] += ofFixed * fixed[entry / 3] * fixed[entry % 3];
        warpedSpread[entry / 3][entry % 3] += ofWarped * warped[entry / 3] * warped[entry % 3];
      }
    }
  }

  double
  Alignment() const
  {
    if (parallel <= 0)
    {
      return 0;
    }
    // What shuffling one image's directions would leave, which is more where both have a grain.
    const double chance =
      std::inner_product(fixedSpread.begin(), fixedSpread.end(), warpedSpread.begin(), 0.0, std::plus(), Dot) /
      (weights * weights);
    return (parallel / weights - chance) / std::max(1 - chance, 1e-6);
  }
};

} // namespace

Relation
RelationUnder(const Pair & pair, const PackedChain & chain, int shrink, bool findsPeak, bool usesMasks)
{
  std::vector<EdgeSums> sides(findsPeak ? 7 : 1);
  const Overlay         overlay(pair, chain, shrink, static_cast<int>(sides.size()), usesMasks);
  const int             count = overlay.rule.count;
  const auto            sumSide = [&](std::ptrdiff_t side)
  {
    EdgeSums sums;
    for (int n = 0; n < count; ++n)
    {
      sums.Add(overlay.probes[n].ofFixed, overlay.probes[side * count + n].ofWarped);
    }
    sides[side] = sums;
  };
  pair.executor.ParallelFor(static_cast<std::ptrdiff_t>(sides.size()), 1, OneByOne(sumSide));

  const auto counted =
    static_cast<double>(std::count_if(overlay.probes.begin(), overlay.probes.begin() + count, Counts));
  const double room = counted * overlay.rule.step * std::abs(pair.fixed.At(shrink).image.indexToWorld.Determinant());
  const double movingRoom =
    pair.moving.room / std::pow(MeanScaleOf(LinearPartOf(chain), pair.dimension), pair.dimension);
  Relation relation{ std::min(room / std::min(pair.fixed.room, movingRoom), 1.0), sides[0].Alignment(),
                     sides[0].parallel > 0 ? sides[0].signedParallel / sides[0].parallel : 0 };
  double   weights = 0;
  for (auto side = sides.begin() + 1; side != sides.end(); ++side)
  {
    relation.peak += side->weights * (relation.alignment - side->Alignment());
    weights += side->weights;
  }
  relation.peak /= weights > 0 ? weights : 1;
  return relation;
}

Evidence
EvidenceUnder(const Pair & pair, const PackedChain & chain, int shrink, bool findsPeak)
{
  return { RelationUnder(pair, chain, shrink, findsPeak), pair.SimilarityUnder(chain).mutual };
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
} // namespace clreg
