#pragma once

#include "Quality/Overlay.h"

namespace clreg
{
/** How two images' edges relate under a transform, after the normalised gradient fields of Haber and Modersitzki
 * (2006). No term fits these figures, so they can judge between fits. */
struct Relation
{
  double overlap = 0;   ///< The share of the smaller image that lies in the other.
  double alignment = 0; ///< Of the edges, whichever side is brighter: 0 by chance, 1 where all are parallel.
  double agreement = 0; ///< 1 where parallel edges are always brighter on the same side, and -1 where never.
  double peak = 0;      ///< The alignment that a shift of two voxels loses.
  double voxels = 0;    ///< That both images have on the level.
};

/** The level on which linear maps are judged. It has enough voxels to show structure, which in 2-D takes a finer one.
 */
inline int
JudgingShrink(const Pair & pair)
{
  constexpr double fewestVoxels = 8000;
  int              shrink = std::max(pair.coarsestShrink / 2, 1);
  while (shrink > 1 &&
         pair.MostSharedRoom() < fewestVoxels * std::abs(pair.fixed.At(shrink).image.indexToWorld.Determinant()))
  {
    shrink /= 2;
  }
  return shrink;
}

/** The level on which deformations are judged. */
inline int
FineJudgingShrink(const Pair & pair)
{
  return std::max(JudgingShrink(pair) / 2, 1);
}

/** As in Relation. */
double
AlignmentOf(const Overlay::EdgeSums & sums);

/** Leaves `peak` at 0, unless asked. */
Relation
RelationUnder(const Pair & pair, const PackedChain & chain, int shrink, bool findsPeak = false, bool usesMasks = true);

/** The relation on the next coarsest level, if noise hides from the judging one what is plain there: that the images
 * are alike and aligned. */
std::optional<Relation>
RelationAboveNoise(const Pair & pair, const PackedChain & chain, const Relation & judged);

/** A search of every place finds some alignment in noise, and the more, the fewer voxels there are. */
bool
IsByChance(double alignment, double voxels);

/** The alignment over what it lacks of 1. Near 1, a gain counts by how much of the rest it makes up. */
double
OddsOf(const Relation & relation);

/** Whether the edges lose next to nothing when they are shifted, so that no fit is more than a guess. */
bool
SaysLittle(const Relation & relation);

/** Whether neither image's edges turn much within a few voxels. Such images have so few that a fit can align them by
 * luck. */
bool
AreSmooth(const Pair & pair);
} // namespace clreg
