#ifndef clregCompiledChain_h
#define clregCompiledChain_h

#include "ChainMath.h"
#include "PackedChain.h"

namespace clreg
{
/** A chain from one grid's indices to another's, composed in double so that kernels see only small numbers. */
template <typename Real>
struct CompiledChain
{
  std::vector<ChainStage<Real>> stages;
  Buffer                        knots;
  PointMap<Real>                last{};
  bool                          isAligned = false; ///< One stage, whose axes are the starting grid's.

  int
  StageCount() const
  {
    return static_cast<int>(stages.size());
  }
  Buffer
  UploadStages(const Executor & executor) const
  {
    return stages.empty() ? Buffer() : executor.Upload(stages);
  }
};

template <typename Real>
CompiledChain<Real>
Compile(const PackedChain & chain, const AffineMap & startToWorld, const AffineMap & worldToTarget);

template <typename Real>
PointMap<Real>
ToPointMap(const AffineMap & map);

AffineMap
ToAffineMap(const PointMap<float> & map);

/** Along one axis, of `knots` knots, of an aligned stage. */
template <typename Real>
KnotSupport<Real>
SupportOfVoxel(const ChainStage<Real> & stage, int axis, int voxel, int knots)
{
  return SupportAt(stage.toKnots.m[5 * axis] * static_cast<Real>(voxel) + stage.toKnots.m[4 * axis + 3], knots);
}
} // namespace clreg

#endif
