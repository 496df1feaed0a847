// Label fusion by patches (Coupe et al. 2011): each atlas voxel nearby votes for its label, the more the better its
// patch correlates with the image's.
#ifndef clregFusionMath_h
#define clregFusionMath_h
#include "Voxel.h"
CLREG_NAMESPACE_BEGIN

enum
{
  TallyLabels = 4 // A voxel keeps the labels with the most votes so far.
};

CLREG_STRUCT(VoteTally)
{
  float labels[TallyLabels], votes[TallyLabels];
};

CLREG_STRUCT(VoteRule)
{
  Extent shift;
  float  sign; // Of the correlation that a match has.
  float  varianceFloor, leastDistance;
  int    power;
};

CLREG_INLINE int
ShiftedAlong(int at, int shift, int size)
{
  return at + shift < 0 || at + shift >= size ? at : at + shift;
}

CLREG_INLINE int
ShiftedOffset(Voxel voxel, Extent shift)
{
  const int row =
    ShiftedAlong(voxel.at.z, shift.z, voxel.size.z) * voxel.size.y + ShiftedAlong(voxel.at.y, shift.y, voxel.size.y);
  return row * voxel.size.x + ShiftedAlong(voxel.at.x, shift.x, voxel.size.x);
}

CLREG_INLINE void
MultiplyShiftedAt(Voxel                      voxel,
                  Extent                     shift,
                  CLREG_GLOBAL const float * image,
                  CLREG_GLOBAL const float * atlas,
                  CLREG_GLOBAL float *       products)
{
  products[voxel.offset] = image[voxel.offset] * atlas[ShiftedOffset(voxel, shift)];
}

// All but the labels are means over patches. A label of 0 lies beyond the atlas.
CLREG_INLINE void
VoteAt(Voxel                      voxel,
       VoteRule                   rule,
       CLREG_GLOBAL const float * means,
       CLREG_GLOBAL const float * squares,
       CLREG_GLOBAL const float * atlasMeans,
       CLREG_GLOBAL const float * atlasSquares,
       CLREG_GLOBAL const float * products,
       CLREG_GLOBAL const float * labels,
       CLREG_GLOBAL VoteTally *   tallies)
{
  const int   n = voxel.offset;
  const int   there = ShiftedOffset(voxel, rule.shift);
  const float variance = AtLeast(squares[n] - means[n] * means[n], 0.0F) + rule.varianceFloor;
  const float atlasVariance =
    AtLeast(atlasSquares[there] - atlasMeans[there] * atlasMeans[there], 0.0F) + rule.varianceFloor;
  const float correlation = rule.sign * (products[n] - means[n] * atlasMeans[there]) / Sqrt(variance * atlasVariance);
  const float nearness = 1 / (AtLeast(1 - correlation, 0.0F) + rule.leastDistance);
  float       vote = labels[there] > 0 ? 1 : 0;
  for (int factor = 0; factor < rule.power; ++factor)
  {
    vote *= nearness;
  }

  CLREG_GLOBAL VoteTally * tally = tallies + n;
  int                      slot = 0;
  for (int other = 1; other < TallyLabels && tally->labels[slot] != labels[there]; ++other)
  {
    slot = tally->labels[other] == labels[there] || tally->votes[other] < tally->votes[slot] ? other : slot;
  }
  if (tally->labels[slot] == labels[there])
  {
    tally->votes[slot] += vote;
  }
  else if (vote > tally->votes[slot])
  {
    tally->labels[slot] = labels[there];
    tally->votes[slot] = vote;
  }
}

CLREG_INLINE void
ElectAt(Voxel voxel, CLREG_GLOBAL const VoteTally * tallies, CLREG_GLOBAL float * labels)
{
  int best = 0;
  for (int slot = 1; slot < TallyLabels; ++slot)
  {
    best = tallies[voxel.offset].votes[slot] > tallies[voxel.offset].votes[best] ? slot : best;
  }
  labels[voxel.offset] = tallies[voxel.offset].labels[best];
}

CLREG_NAMESPACE_END
#endif
