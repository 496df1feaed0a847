#include "Compute/Voxels.h"
#include "DiffusionMath.h"
#include "PenaltiesProgram.h"
#include "Terms/Terms.h"

namespace clreg
{
namespace
{
// Control points side by side whose neighbours lie at the same offsets.
CLREG_VECTORIZED void
AddAlongRow(const DiffusionRule rule, Extent at, std::ptrdiff_t count, const float * controlPoints, float * row)
{
  const Neighbours neighbours = FreeNeighboursOf(rule.grid, at);
  const float *    own = controlPoints + PaddedOffset(rule.grid, at);
  CLREG_SIMD
  for (std::ptrdiff_t x = 0; x < count; ++x)
  {
    CLREG_UNROLL
    for (int component = 0; component < 4; ++component)
    {
      row[4 * (at.x + x) + component] += DiffusionDerivative(&rule, own + 4 * x + component, neighbours, component);
    }
  }
}

void
AddDiffusion(const LinkState & link, const DiffusionRule & rule, const Buffer & gradient)
{
  const Extent free = rule.grid.free;
  ForEachFreeRow(
    link.pair.executor, rule.grid,
    [&](int first, Extent at)
    {
      for (const auto & [x, count] : { std::pair(0, 1), { 1, free.x - 2 }, { free.x - 1, 1 } })
      {
        AddAlongRow(rule, { x, at.y, at.z }, count, HostData(link.controlPoints), HostData(gradient) + first);
      }
    });
}

BoundTerm
DiffusionForLink(const Term & term, const LinkState & link)
{
  DiffusionRule rule{ {}, {}, link.grid.points };
  const Vector  spacings = link.grid.layout.knotToWorld.Scales();
  for (int axis = 0; axis < link.pair.dimension; ++axis)
  {
    const double squared = spacings[axis] * spacings[axis];
    const double pairsPerPoint = 1 - 1 / static_cast<double>(IndexOf(rule.grid.free)[axis]);
    rule.ofComponent[axis] = static_cast<float>(term.weight * link.grid.voxelsPerPoint * squared);
    rule.ofAxis[axis] = static_cast<float>(1 / (squared * pairsPerPoint));
  }
  const auto total = [rule, &link]
  {
    return SumOverVoxels<DiffusionAt>(link.pair.executor, { PenaltiesProgram, "SumDiffusion" }, rule.grid.free, rule,
                                      link.controlPoints)
      .first;
  };
  if (link.pair.executor.OnDevice())
  {
    return Penalty(term, link, total, [rule, &link] { link.gradient.deferred.diffusion = rule; });
  }
  return Penalty(term, link, total, [rule, &link] { AddDiffusion(link, rule, link.gradient.ByControlPoint()); });
}
} // namespace

TermKind
DiffusionTerm()
{
  return { "diffusion", {}, {}, DiffusionForLink };
}
} // namespace clreg
