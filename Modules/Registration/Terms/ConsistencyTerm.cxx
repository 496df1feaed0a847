#include "Compute/Voxels.h"
#include "ConsistencyMath.h"
#include "PenaltiesProgram.h"
#include "Terms/Terms.h"

namespace clreg
{
namespace
{
void
AddConsistency(const LinkState & link, const ConsistencyRule & rule, const Buffer & roundTrip, const Buffer & gradient)
{
  ForEachFreeRow(link.pair.executor, rule.grid,
                 [&](int first, Extent at)
                 {
                   const float * trips = HostData(roundTrip) + PaddedOffset(rule.grid, at);
                   const float * points = HostData(link.controlPoints) + PaddedOffset(rule.grid, at);
                   float *       row = HostData(gradient) + first;
                   for (int n = 0; n < 4 * rule.grid.free.x; n += 4)
                   {
                     for (int component = 0; component < 3; ++component)
                     {
                       row[n + component] += ConsistencyDerivative(&rule, trips + n, points + n, component);
                     }
                   }
                 });
}
} // namespace

TermKind
ConsistencyTerm()
{
  const auto forLink = [](const Term & term, const LinkState & link)
  {
    ConsistencyRule rule{ {}, link.grid.points };
    const double    weight = term.weight * link.grid.voxelsPerKnot;
    for (int axis = 0; axis < link.pair.dimension; ++axis)
    {
      const double voxels = link.grid.knotToWorld.Scales()[axis] / (link.shrink * link.pair.finestSpacing);
      rule.ofComponent[axis] = static_cast<float>(weight * voxels * voxels);
    }
    const Buffer roundTrip =
      RoundTripAtKnots(link.pair.executor, link.grid, link.field, link.KnotMoves(), *link.reverse);
    const auto total = [rule, &link, roundTrip]
    {
      return SumOverVoxels<ConsistencyAt>(link.pair.executor, { PenaltiesProgram, "SumConsistency" }, rule.grid.free,
                                          rule, roundTrip, link.controlPoints)
        .first;
    };
    if (link.pair.executor.OnDevice())
    {
      return Penalty(term, link, total,
                     [rule, &link, roundTrip] {
                       link.gradient.deferred.consistency = { rule, roundTrip };
                     });
    }
    return Penalty(term, link, total,
                   [rule, &link, roundTrip] { AddConsistency(link, rule, roundTrip, link.gradient.ByControlPoint()); });
  };
  return { "consistency", {}, {}, forLink, nullptr, TermInput::ReverseFit };
}
} // namespace clreg
