// Interpolation of label maps: each voxel near the point votes for its label.
#ifndef clregLabelMath_h
#define clregLabelMath_h
#include "InterpolationMath.h"
CLREG_NAMESPACE_BEGIN

enum
{
  MostVotersInRow = 16,
  BallotLabels = 8
};

// In voxels. `sharpness` is 1 / (sigma sqrt 2), or 0 for linear weights.
CLREG_GENERIC
CLREG_STRUCT(VoteShape)
{
  CLREG_OF(Point) sharpness, reach;
};

CLREG_GENERIC
CLREG_STRUCT(VoterRow)
{
  Real weights[MostVotersInRow];
  int  first, count;
};

// The voxels within reach on one axis, counted from the buffer's first.
CLREG_GENERIC
CLREG_INLINE void
PlaceVoters(CLREG_OF(VoterRow) * row, Real x, int first, int last, Real reach)
{
  const int low = (int)Clamp(Floor(x + ((Real)0.5F - reach)), (Real)first, (Real)last);
  const int high = (int)Clamp(-Floor((Real)0.5F - reach - x), (Real)low, (Real)last);
  row->first = low - first;
  row->count = high - low + 1;
}

// `offset` is the first voter's index less the point's.
CLREG_GENERIC
CLREG_INLINE void
WeighVoters(CLREG_OF(VoterRow) * row, Real offset, Real sharpness)
{
  Real below = sharpness > 0 ? Erf((offset - (Real)0.5F) * sharpness) : 0;
  for (int n = 0; n < row->count; ++n)
  {
    const Real above = sharpness > 0 ? Erf((offset + (Real)n + (Real)0.5F) * sharpness) : 0;
    row->weights[n] = sharpness > 0 ? above - below : 1 - Abs(offset + (Real)n);
    below = above;
  }
}

CLREG_GENERIC_PIXEL
CLREG_INLINE int
AreUnanimous(CLREG_GLOBAL const PIXEL * corner, const CLREG_OF(VoterRow) * rows, Offset width, Offset slice)
{
  int differ = 0;
  for (int z = 0; z < rows[2].count && !differ; ++z)
  {
    for (int y = 0; y < rows[1].count; ++y)
    {
      for (int x = 0; x < rows[0].count; ++x)
      {
        differ |= corner[z * slice + y * width + x] != corner[0];
      }
    }
  }
  return !differ;
}

// Finds or makes a label's place on a ballot that keeps the lowest labels. Returns BallotLabels if it has none.
CLREG_GENERIC_PIXEL
CLREG_INLINE int
PlaceOnBallot(PIXEL * labels, Real * votes, int * count, PIXEL label)
{
  int highest = 0;
  for (int n = 0; n < *count; ++n)
  {
    if (labels[n] == label)
    {
      return n;
    }
    highest = labels[n] > labels[highest] ? n : highest;
  }
  if (*count == BallotLabels && label > labels[highest])
  {
    return BallotLabels;
  }
  const int place = *count < BallotLabels ? (*count)++ : highest;
  labels[place] = label;
  votes[place] = 0;
  return place;
}

// Ties go to the lowest label, and NaN has no vote. More labels than a ballot holds take several rounds.
CLREG_GENERIC_PIXEL
CLREG_INLINE PIXEL
CountVotes(CLREG_GLOBAL const PIXEL * corner, const CLREG_OF(VoterRow) * rows, Offset width, Offset slice)
{
  PIXEL winner = corner[0];
  PIXEL highestCounted = corner[0];
  Real  mostVotes = -1;
  for (int round = 0, count = BallotLabels; count == BallotLabels; ++round)
  {
    PIXEL labels[BallotLabels];
    Real  votes[BallotLabels + 1] = { 0 };
    count = 0;
    for (int z = 0; z < rows[2].count; ++z)
    {
      for (int y = 0; y < rows[1].count; ++y)
      {
        for (int x = 0; x < rows[0].count; ++x)
        {
          const PIXEL label = corner[z * slice + y * width + x];
          if (round == 0 ? label == label : label > highestCounted) // NOLINT(misc-redundant-expression): NaN fails.
          {
            const int place = PlaceOnBallot(labels, votes, &count, label);
            votes[place] += rows[0].weights[x] * rows[1].weights[y] * rows[2].weights[z];
          }
        }
      }
    }
    for (int n = 0; n < count; ++n)
    {
      if (votes[n] > mostVotes || (votes[n] == mostVotes && labels[n] < winner))
      {
        winner = labels[n];
        mostVotes = votes[n];
      }
      highestCounted = n == 0 || labels[n] > highestCounted ? labels[n] : highestCounted;
    }
  }
  return winner;
}

CLREG_GENERIC_PIXEL
CLREG_INLINE PIXEL
ElectLabel(CLREG_GLOBAL const PIXEL * image, IndexBox box, const CLREG_OF(VoteShape) * shape, CLREG_OF(Point) p)
{
  CLREG_OF(VoterRow) rows[3];
  PlaceVoters(&rows[0], p.x, box.first.x, box.last.x, shape->reach.x);
  PlaceVoters(&rows[1], p.y, box.first.y, box.last.y, shape->reach.y);
  PlaceVoters(&rows[2], p.z, box.first.z, box.last.z, shape->reach.z);
  const Offset               width = box.last.x - box.first.x + 1;
  const Offset               slice = width * (box.last.y - box.first.y + 1);
  CLREG_GLOBAL const PIXEL * corner = image + rows[2].first * slice + rows[1].first * width + rows[0].first;
  if (AreUnanimous(corner, rows, width, slice))
  {
    return corner[0];
  }
  WeighVoters(&rows[0], (Real)(box.first.x + rows[0].first) - p.x, shape->sharpness.x);
  WeighVoters(&rows[1], (Real)(box.first.y + rows[1].first) - p.y, shape->sharpness.y);
  WeighVoters(&rows[2], (Real)(box.first.z + rows[2].first) - p.z, shape->sharpness.z);
  return CountVotes(corner, rows, width, slice);
}

CLREG_NAMESPACE_END
#endif
