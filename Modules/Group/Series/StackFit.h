#pragma once

#include "Compute/Executor.h"
#include "clregTemplate.h"

// Work on many volumes of one grid, of which as many as fit share each launch. No result depends on how many that is.
namespace clreg
{
struct VolumeFit
{
  std::size_t volume = 0;
  AffineMap   map{};           ///< From the reference's points to the volume's.
  double      correlation = 0; ///< At the reference's edges. 0 if the fit was lost.
};

/** Moves each map from where it is, for volumes with the reference's contrast. `isNear` skips the coarse levels. */
void
FitStack(const Executor &         executor,
         const ImageGroup &       volumes,
         const FloatImage &       reference,
         TransformKind            model,
         bool                     isNear,
         std::vector<VolumeFit> & fits);

/** Fills the image with the volumes' mean. It is NaN where none has a value. */
void
AverageStack(const Executor &               executor,
             const ImageGroup &             volumes,
             const std::vector<VolumeFit> & fits,
             FloatImage &                   mean);
} // namespace clreg
