#include "Auto/EdgeSearch.h"

#include "Auto/Tuning.h"
#include "Metric/ShiftScores.h"
#include "Quality/Relation.h"

namespace clreg
{
namespace
{
constexpr double SearchedCells = 4096; // Of the smaller image. The work grows as their square.

// The half with the clearest edges.
std::vector<std::size_t>
ClearCells(const PooledEdges & edges)
{
  std::vector<float> strengths(edges.tensors.size());
  std::transform(edges.tensors.begin(), edges.tensors.end(), strengths.begin(),
                 [](const PooledEdges::Tensor & tensor)
                 { return std::inner_product(tensor.begin(), tensor.end(), tensor.begin(), 0.0F); });
  std::vector<float> ranked = strengths;
  const auto         least =
    ranked.begin() + static_cast<std::ptrdiff_t>(std::min(static_cast<double>(ranked.size() - 1), SearchedCells / 2));
  std::nth_element(ranked.begin(), least, ranked.end(), std::greater());
  std::vector<std::size_t> cells;
  for (std::size_t n = 0; n < strengths.size(); ++n)
  {
    cells.insert(cells.end(), strengths[n] > *least ? 1 : 0, n);
  }
  return cells;
}
} // namespace

std::vector<AffineMap>
SearchEdges(const Pair & pair, const std::vector<AffineMap> & poses, std::size_t count)
{
  const int    shrink = JudgingShrink(pair);
  const double spacing =
    std::max(std::pow(pair.fixed.breadth * std::max(pair.fixed.breadth, pair.moving.breadth), 0.5) /
               std::pow(SearchedCells, 1.0 / pair.dimension),
             shrink * pair.finestSpacing);
  const PooledEdges fixed(pair.executor, pair.fixed.At(shrink).image, pair.fixed.At(shrink).mask, spacing);
  const PooledEdges moving(pair.executor, pair.moving.At(shrink).image, pair.moving.At(shrink).mask, spacing);
  const std::vector<std::size_t> cells = ClearCells(fixed);
  const Vector                   centre = pair.fixed.boxToWorld({ 0.5, 0.5, 0.5 });
  const auto                     centredOn = [&](const AffineMap & pose, std::size_t cell)
  { return AffineMap::Translation(Difference(moving.CentreOf(cell), pose(centre))) * pose; };

  ShiftScores search(moving, {}, moving.size);
  for (const AffineMap & pose : poses)
  {
    search.AddGroup(fixed, cells, centredOn(pose, 0));
  }
  const std::vector<float> scores = search.Scores(pair.executor);
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  order.resize(std::partition(order.begin(), order.end(),
                              [&, least = Tuned.search.runnerUpShare * *std::max_element(scores.begin(), scores.end())](
                                std::size_t n) { return scores[n] > least; }) -
               order.begin());
  std::sort(order.begin(), order.end(),
            [&](std::size_t a, std::size_t b) { return std::pair(scores[a], b) > std::pair(scores[b], a); });
  std::vector<AffineMap> matches;
  for (auto next = order.begin(); next != order.end() && matches.size() < count; ++next)
  {
    const AffineMap map = centredOn(poses[*next / moving.tensors.size()], *next % moving.tensors.size());
    const auto      isNear = [&](const AffineMap & better)
    { return pair.VoxelsBetween(better, map, 1) * pair.finestSpacing < 3 * spacing; };
    matches.insert(matches.end(), std::none_of(matches.begin(), matches.end(), isNear) ? 1 : 0, map);
  }
  return matches;
}
} // namespace clreg
