#pragma once

#include "Images/Pair.h"

namespace clreg
{
/** How two images relate under a transform, from their gradients on a coarse level. */
struct Relation
{
  double overlap = 0;   ///< The share of the smaller image that lies in the other.
  double alignment = 0; ///< Of the edges, whichever side is brighter: 0 by chance, 1 where all are parallel.
  double sharpness = 0; ///< The share of that alignment which a shift of two voxels loses.
  double agreement = 0; ///< 1 where parallel edges are always brighter on the same side, and -1 where never.

  /** The line that best takes moving values to fixed ones, and the variance that it leaves. */
  double gain = 1;
  double offset = 0;
  double residual = 1;
  double bend = 1; ///< The variance that it leaves between values of equal rank.
};

Relation
RelationUnder(const Pair & pair, const PackedChain & chain);
} // namespace clreg
