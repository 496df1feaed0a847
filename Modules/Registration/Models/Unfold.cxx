#include "Models/Unfold.h"

#include "Compute/Pieces.h"
#include "Compute/Pixels.h"
#include "Intensity/Statistics.h"
#include "Quality/VolumeChange.h"

#include <algorithm>
#include <set>
#include <utility>

namespace clreg
{
namespace
{
constexpr float LeastFactor = 0.002F; // Leaves room for a float's rounding.
constexpr int   MostRounds = 12;

// `places` gets where the chain takes each voxel, unless the device has room only for pieces of the grid.
std::vector<Vector>
FoldedPoints(const Executor & executor, const Volume & grid, const PackedChain & chain, Buffer & places)
{
  const Region        whole{ {}, IndexOf(grid.size) };
  std::vector<Vector> points;
  const auto          search = [&](const Region & piece)
  {
    const Region    around = Around(piece, { 1, 1, 1 }, whole);
    const AffineMap toWhole =
      AffineMap::Translation({ static_cast<double>(around.start[0]), static_cast<double>(around.start[1]),
                               static_cast<double>(around.start[2]) });
    const Buffer own = executor.Allocate(3 * around.Count());
    const Volume factors =
      VolumeFactorsOn(executor, { {}, ExtentOf(around.size), grid.indexToWorld * toWhole }, chain, own);
    const bool               folds = Summarize(executor, factors, {}).minimum < LeastFactor;
    const std::vector<float> values = folds ? executor.Download(factors.values, around.Count()) : std::vector<float>();
    for (int n = 0; n < static_cast<int>(values.size()); ++n)
    {
      if (values[n] < LeastFactor)
      {
        const int    row = n / factors.size.x;
        const int    slice = row / factors.size.y;
        const Vector at = toWhole({ 1.0 * (n % factors.size.x), 1.0 * (row % factors.size.y), 1.0 * slice });
        const auto   isWithin = [&](int axis)
        { return std::llround(at[axis]) >= piece.start[axis] && std::llround(at[axis]) < piece.End(axis); };
        points.insert(points.end(), isWithin(0) && isWithin(1) && isWithin(2) ? 1 : 0, grid.indexToWorld(at));
      }
    }
    places = piece.size == whole.size ? own : Buffer();
  };
  places = {};
  ForEachPiece(whole, search);
  return points;
}

// The control points up to `reach` from the nearest to any point, but for the rim of zeros.
std::set<Index>
ControlPointsNear(const SplineLayout & link, const std::vector<Vector> & points, int reach)
{
  constexpr int   rim = 3;
  const AffineMap toKnots = link.knotToWorld.Inverse();
  std::set<Index> near;
  for (const Vector & point : points)
  {
    const Vector at = toKnots(point);
    near.insert({ std::llround(at[0]), std::llround(at[1]), std::llround(at[2]) });
  }
  for (int axis = 0; axis < 3; ++axis)
  {
    const std::int64_t size = IndexOf(link.size)[axis];
    for (Index at : std::exchange(near, {}))
    {
      const std::int64_t last = size > 1 ? std::min(at[axis] + reach, size - 1 - rim) : 0;
      for (at[axis] = size > 1 ? std::max<std::int64_t>(at[axis] - reach, rim) : 0; at[axis] <= last; ++at[axis])
      {
        near.insert(at);
      }
    }
  }
  return near;
}

// A mean of control points keeps within their bound.
void
SmoothAround(const Executor &            executor,
             const SplineLayout &        link,
             const Buffer &              all,
             const std::vector<Vector> & points,
             int                         reach)
{
  const std::size_t  offset = 4 * sizeof(float) * link.firstControlPoint;
  std::vector<float> before(4 * CountOf(link.size));
  executor.Read(before.data(), all, offset, before.size() * sizeof(float));
  std::vector<float> after = before;
  const Index        size = IndexOf(link.size);
  const Index        steps{ 4, 4 * size[0], size[2] > 1 ? 4 * size[0] * size[1] : 0 };
  for (const Index & at : ControlPointsNear(link, points, reach))
  {
    const std::int64_t first = at[0] * steps[0] + at[1] * steps[1] + at[2] * steps[2];
    for (std::int64_t n = first; n < first + 3; ++n)
    {
      for (const std::int64_t step : steps)
      {
        after[n] += (before[n - step] + before[n + step] - 2 * before[n]) / 12;
      }
    }
  }
  executor.Copy(all, offset, executor.Upload(after), after.size() * sizeof(float));
}
} // namespace

bool
Unfold(const Executor & executor, const Volume & grid, std::size_t links, const PackedChain & chain, Buffer & places)
{
  PackedChain own = chain;
  own.steps.resize(links);
  for (int round = 0;; ++round)
  {
    const std::vector<Vector> points = FoldedPoints(executor, grid, own, places);
    if (points.empty() || round == MostRounds)
    {
      return points.empty();
    }
    // The latest links first: they are the finest, and a point has not yet moved far when it meets them.
    for (std::size_t n = 0; n < std::min<std::size_t>(links, 3 + 2 * round); ++n)
    {
      SmoothAround(executor, std::get<SplineLayout>(own.steps[n]), own.controlPoints, points, 1 + round / 2);
    }
  }
}
} // namespace clreg
