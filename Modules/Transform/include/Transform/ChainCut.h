#pragma once

#include "Compute/Pixels.h"
#include "Transform/CompiledChain.h"

namespace clreg
{
/** What a box of voxels needs of a chain. */
template <typename Real>
struct ChainCut
{
  CompiledChain<Real> chain; ///< With only the control points that those voxels reach. It maps them to the same bits.
  Vector              low;   ///< They all land between these, which may be infinite.
  Vector              high;

  /** The voxels of `target` that lie within `margin` of there, or are the nearest to it. */
  Region
  Reached(const Region & target, std::int64_t margin) const
  {
    Region region;
    for (int axis = 0; axis < 3; ++axis)
    {
      const auto within = [&](double index)
      {
        return static_cast<std::int64_t>(std::clamp<double>(index, static_cast<double>(target.start[axis]),
                                                            static_cast<double>(target.End(axis) - 1)));
      };
      region.start[axis] = within(std::floor(low[axis]));
      region.size[axis] = within(std::ceil(high[axis])) + 1 - region.start[axis];
    }
    return Around(region, { margin, margin, margin }, target);
  }
};

/** `whole` has its control points on the host. The cut has them on the executor's device. */
template <typename Real>
ChainCut<Real>
CutChain(const Executor & executor, const CompiledChain<Real> & whole, const Region & voxels);
} // namespace clreg
