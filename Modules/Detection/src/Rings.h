#pragma once

#include "RingMath.h"
#include "clregDetection.h"

namespace clreg
{
/** Where the gradient is sampled around each voxel of a grid. */
struct Rings
{
  int                     dimension = 2;
  Vector                  spacing{};          ///< In the shortest steps; 0 for z in 2-D.
  double                  smallestRadius = 0; ///< In the shortest steps.
  Scoring                 scoring{};
  std::vector<RingSample> samples;
  std::vector<Extent>     steps; ///< Of each sample.
};

/** Throws an InputError for radii that cannot be used. */
Rings
RingsFor(const ImageView & image, const GICOVSettings & settings);

/** Sets the samples' offsets for a buffer of this size. */
void
LayOn(Rings & rings, const Index & size);
} // namespace clreg
