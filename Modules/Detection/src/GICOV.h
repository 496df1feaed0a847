#pragma once

#include "Compute/BackendChoice.h"
#include "Compute/Pixels.h"
#include "Rings.h"

namespace clreg
{
/** Floats for each voxel. */
struct ScoreMaps
{
  Buffer scores;
  Buffer radii;
  Buffer strengths; ///< Optional.
};

Kernel
GICOVKernel(const char * name, const Rings & rings);

void
Score(const Executor & executor, const PixelBuffer & input, const Rings & rings, const ScoreMaps & maps);

Workload
WorkloadOfScores(const ImageView & input, const Rings & rings);
} // namespace clreg
