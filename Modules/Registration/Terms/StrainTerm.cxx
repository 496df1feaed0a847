#include "Models/Knots.h"
#include "StrainMath.h"
#include "StrainProgram.h"
#include "Terms/Terms.h"

namespace clreg
{
namespace
{
CLREG_VECTORIZED void
FindStressAlongRow(const StrainRule rule, Extent at, const float * settled, const float * link, float * stress)
{
  CLREG_SIMD
  for (std::ptrdiff_t x = 0; x < rule.knots.free.x; ++x)
  {
    StoreStress(&rule, { static_cast<int>(x), at.y, at.z }, settled + 4 * x, link + 4 * x, stress + 4 * x);
  }
}

CLREG_VECTORIZED void
AddStrainAlongRow(const StrainRule rule, const float * stress, int floats, float * row)
{
  CLREG_SIMD
  for (std::ptrdiff_t n = 0; n < floats; ++n)
  {
    row[n] += StrainDerivative(&rule, stress + n);
  }
}

void
AddStrain(
  const LinkState & link, const StrainRule & rule, const Buffer & settled, const Buffer & stress, const Buffer & sum)
{
  const Executor &  executor = link.pair.executor;
  const ControlGrid grid = link.grid.points;
  if (executor.OnDevice())
  {
    executor.Launch({ StrainProgram, "FindStress" }, OverItems(static_cast<int>(CountOf(rule.knots.free))), rule,
                    settled, link.controlPoints, stress);
    executor.Launch({ StrainProgram, "AddStrain" }, OverItems(static_cast<int>(4 * CountOf(grid.free))), rule, grid,
                    stress, sum);
    return;
  }
  ForEachFreeRow(executor, rule.knots,
                 [&](int, Extent at)
                 {
                   const int own = PaddedOffset(rule.knots, at);
                   FindStressAlongRow(rule, at, HostData(settled) + own, HostData(link.controlPoints) + own,
                                      HostData(stress) + own);
                 });
  ForEachFreeRow(
    executor, grid,
    [&](int first, Extent at)
    { AddStrainAlongRow(rule, HostData(stress) + PaddedOffset(grid, at), 4 * grid.free.x, HostData(sum) + first); });
}

LinkTerm
StrainForLink(const Term & term, const LinkState & link)
{
  const ControlGrid grid = link.grid.points;
  const Index       strides = IndexOf(StridesOf(grid));
  StrainRule        rule{ link.grid.knots, {}, static_cast<int>(4 * CountOf(grid.padded)), { 1, 1, 1 }, 0, 0, 0 };
  for (int axis = 0; axis < link.pair.dimension; ++axis)
  {
    rule.step[axis] = static_cast<int>(strides[axis]);
    rule.spacing[axis] = static_cast<float>(link.grid.layout.knotToWorld.Scales()[axis]);
  }
  const double weight =
    term.weight * static_cast<double>(CountOf(link.grid.voxels)) / static_cast<double>(CountOf(rule.knots.free));
  rule.variation = static_cast<float>(weight);
  rule.volume = static_cast<float>(weight * term.settings.at("volume"));
  rule.perSquaredKnee = static_cast<float>(std::pow(term.settings.at("knee"), -2));
  return [rule, &link, settled = DeformationAtKnots(link.pair.executor, link.grid, link.field),
          stress = link.pair.executor.Zeros(std::size_t{ 3 } * rule.plane)](LinkGradient & gradient)
  { AddStrain(link, rule, settled, stress, gradient.ByControlPoint()); };
}
} // namespace

TermKind
StrainTerm()
{
  return { "strain", {}, { { "knee", 0.1, 1e-3, 1e3 }, { "volume", 0.1, 0, 1e6 } }, StrainForLink };
}
} // namespace clreg
