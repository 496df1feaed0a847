#pragma once

#include "Compute/Executor.h"
#include "Compute/Volume.h"
#include "Transform/CompiledChain.h"
#include "clregPairMetric.h"

namespace clreg
{
/** For a MovingLayout. */
PointMap<float>
HalfStepsOn(const AffineMap & indexToWorld);

struct MaskedVolume
{
  Volume image;
  Buffer mask; ///< Floats on the same grid, or none.
};

/** A v4 metric's derivative by a displacement field is `scale` times `toWorld` of these vectors. */
struct GridPulls
{
  std::optional<double> value;   ///< Nothing if no voxel counts.
  Buffer                vectors; ///< Four floats for each voxel.
  AffineMap             toWorld;
  double                scale = 0;
};

/** Of two images on one grid, under a field of zeros. */
GridPulls
PullsOnGrid(const Executor &     executor,
            const GridMetric &   metric,
            int                  dimension,
            const MaskedVolume & fixed,
            const MaskedVolume & moving);
} // namespace clreg
