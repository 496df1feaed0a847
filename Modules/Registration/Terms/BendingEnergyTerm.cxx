#include "BendingEnergyMath.h"
#include "BendingEnergyProgram.h"
#include "Compute/Voxels.h"
#include "Terms/Terms.h"

namespace clreg
{
namespace
{
void
AddBendingEnergy(const LinkState & link, const BendingRule & rule, const Buffer & gradient)
{
  const Executor & executor = link.pair.executor;
  if (executor.OnDevice())
  {
    executor.Launch({ BendingEnergyProgram, "AddBendingEnergy" },
                    OverItems(static_cast<int>(4 * CountOf(rule.grid.free))), rule, link.controlPoints, gradient);
    return;
  }
  ForEachFreeRow(executor, rule.grid,
                 [&](int first, Extent)
                 {
                   for (int n = first; n < first + 4 * rule.grid.free.x; ++n)
                   {
                     HostData(gradient)[n] += BendingDerivative(&rule, HostData(link.controlPoints), n);
                   }
                 });
}
} // namespace

TermKind
BendingEnergyTerm()
{
  const auto forLink = [](const Term & term, const LinkState & link)
  {
    BendingRule  rule{ {}, {}, link.grid.points };
    const double weight = term.weight * link.grid.voxelsPerPoint;
    for (int axis = 0; axis < link.pair.dimension; ++axis)
    {
      const double squared = std::pow(link.grid.layout.knotToWorld.Scales()[axis], 2);
      rule.ofComponent[axis] = static_cast<float>(weight * squared);
      rule.ofAxis[axis] = static_cast<float>(1 / squared);
    }
    const auto total = [rule, &link]
    {
      return SumOverVoxels<BendingEnergyAt>(link.pair.executor, { BendingEnergyProgram, "SumBendingEnergy" },
                                            rule.grid.free, rule, link.controlPoints)
        .first;
    };
    return Penalty(term, link, total, [rule, &link] { AddBendingEnergy(link, rule, link.gradient.ByControlPoint()); });
  };
  return { "bending", {}, {}, forLink };
}
} // namespace clreg
