#pragma once

#include "RingMath.h"
#include "clregDetection.h"

namespace clreg
{
/** What lies between the cells. */
enum class Backdrop
{
  Plain,   ///< Noise alone, from which cells stand out.
  Textured ///< Edges as strong as the cells', which only their shape tells apart.
};

/** Where the gradient is sampled around each voxel of a grid. */
struct Rings
{
  int     dimension = 2;
  Vector  spacing{};            ///< In the shortest steps; 0 for z in 2-D.
  double  smallestRadius = 0;   ///< In the shortest steps.
  double  sigma = 0;            ///< Of the smoothing, in the shortest steps.
  float   quartilesInFloor = 0; ///< The least deviation, in lower quartiles of the gradient's length. 0 for none.
  Scoring scoring{};
  std::vector<RingSample> samples;
  std::vector<Extent>     steps; ///< Of each sample.
};

/** Throws an InputError for radii that cannot be used. */
Rings
RingsFor(const ImageView & image, const GICOVSettings & settings, Backdrop backdrop = Backdrop::Plain);

double
ShortestStepOf(const ImageView & image);

/** Sets the samples' offsets for a buffer of this size. */
void
LayOn(Rings & rings, const Index & size);
} // namespace clreg
