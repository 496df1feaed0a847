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

/** Of the gradient's length. */
struct GradientSpread
{
  float lowerQuartile = 0;
  float strongest = 0; ///< The 99.9th percentile.
};

GradientSpread
SpreadOfGradients(const Executor & executor, const PixelBuffer & input, const Rings & rings);

Kernel
GICOVKernel(const char * name, const Rings & rings);

void
Score(const Executor & executor, const PixelBuffer & input, const Rings & rings, const ScoreMaps & maps);

Workload
WorkloadOfScores(const ImageView & input, const Rings & rings);
} // namespace clreg
