#include "Compute/Voxels.h"
#include "PenaltiesProgram.h"
#include "StrainMath.h"
#include "Terms/Terms.h"

namespace clreg
{
namespace
{
// Each column of the stress is a `plane` that is laid out as the control points are.
CLREG_VECTORIZED void
FindStressAlongRow(
  const StrainRule rule, Extent at, const float * settled, const float * link, std::ptrdiff_t plane, float * stress)
{
  CLREG_SIMD
  for (std::ptrdiff_t x = 0; x < rule.knots.free.x; ++x)
  {
    float own[9];
    FindStress(&rule, { static_cast<int>(x), at.y, at.z }, settled + 4 * x, link + 4 * x, own);
    CLREG_UNROLL
    for (int entry = 0; entry < 12; ++entry)
    {
      stress[entry / 4 * plane + 4 * x + entry % 4] = entry % 4 < 3 ? own[entry - entry / 4] : 0;
    }
  }
}

CLREG_VECTORIZED void
AddStrainAlongRow(const StrainRule rule, const float * stress, std::ptrdiff_t plane, int floats, float * row)
{
  CLREG_SIMD
  for (std::ptrdiff_t n = 0; n < floats; ++n)
  {
    CLREG_UNROLL
    for (int column = 0; column < 3; ++column)
    {
      row[n] += stress[column * plane + n] - stress[column * plane + n - rule.step[column]];
    }
  }
}

void
AddStrain(
  const LinkState & link, const StrainRule & rule, const Buffer & settled, const Buffer & stress, const Buffer & sum)
{
  const Executor &     executor = link.pair.executor;
  const ControlGrid    grid = link.grid.points;
  const std::ptrdiff_t plane = 4 * CountOf(grid.padded);
  ForEachFreeRow(executor, rule.knots,
                 [&](int, Extent at)
                 {
                   const int own = PaddedOffset(rule.knots, at);
                   FindStressAlongRow(rule, at, HostData(settled) + own, HostData(link.controlPoints) + own, plane,
                                      HostData(stress) + own);
                 });
  ForEachFreeRow(executor, grid,
                 [&](int first, Extent at) {
                   AddStrainAlongRow(rule, HostData(stress) + PaddedOffset(grid, at), plane, 4 * grid.free.x,
                                     HostData(sum) + first);
                 });
}

BoundTerm
StrainForLink(const Term & term, const LinkState & link)
{
  const ControlGrid grid = link.grid.points;
  const Index       strides = IndexOf(StridesOf(grid));
  StrainRule        rule{ link.grid.knots, {}, { 1, 1, 1 }, 0, 0, 0 };
  for (int axis = 0; axis < link.pair.dimension; ++axis)
  {
    rule.step[axis] = static_cast<int>(strides[axis]);
    rule.spacing[axis] = static_cast<float>(link.grid.layout.knotToWorld.Scales()[axis]);
  }
  const double weight = term.weight * link.grid.voxelsPerKnot;
  rule.variation = static_cast<float>(weight);
  rule.volume = static_cast<float>(weight * term.settings.at("volume"));
  rule.perSquaredKnee = static_cast<float>(std::pow(term.settings.at("knee"), -2));
  const Executor & executor = link.pair.executor;
  const Buffer &   settled = link.KnotMoves();
  const auto       total = [rule, &link, settled]
  {
    return SumOverVoxels<StrainAt>(link.pair.executor, { PenaltiesProgram, "SumStrain" }, rule.knots.free, rule,
                                   settled, link.controlPoints)
      .first;
  };
  if (executor.OnDevice())
  {
    return Penalty(term, link, total, [rule, &link, settled] { link.gradient.deferred.strain = { rule, settled }; });
  }
  return Penalty(term, link, total,
                 [rule, &link, settled, stress = executor.Zeros(12 * CountOf(grid.padded))]
                 { AddStrain(link, rule, settled, stress, link.gradient.ByControlPoint()); });
}
} // namespace

TermKind
StrainTerm()
{
  return { "strain", {}, { { "knee", 0.1, 1e-3, 1e3 }, { "volume", 0.1, 0, 1e6 } }, StrainForLink };
}
} // namespace clreg
