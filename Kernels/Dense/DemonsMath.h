// The demons' force (Thirion 1998), with the gradients of Vercauteren et al. (2009): a voxel moves by
// d g / (|g|^2 + damping d^2), for a difference d in intensity and a gradient g.
#ifndef clregDemonsMath_h
#define clregDemonsMath_h
#include "VectorFieldMath.h"
CLREG_NAMESPACE_BEGIN

CLREG_STRUCT(DemonsWarp)
{
  CLREG_MAP    toMoving;
  MovingLayout moving;
  int          truncates;
  float        unseen; // A warped value that counts as outside.
};

CLREG_STRUCT(DemonsForce)
{
  CLREG_MAP fromGrid;   // Takes differences along the fixed image's axes to a gradient in the world,
  CLREG_MAP fromMoving; // and this those of the moving image's half steps.
  CLREG_MAP toVoxels;
  float     ofFixed, ofWarped, ofMapped; // The share of each gradient.
  float     damping, leastDifference, leastDenominator;
};

CLREG_INLINE CLREG_POINT
PlaceInMoving(Voxel voxel, const DemonsWarp * warp, CLREG_QUAD move)
{
  return MapPoint(&warp->toMoving, (float)voxel.at.x + move.x, (float)voxel.at.y + move.y, (float)voxel.at.z + move.z);
}

CLREG_INLINE void
WarpDemon(Voxel                           voxel,
          DemonsWarp                      warp,
          CLREG_GLOBAL const float *      moving,
          CLREG_GLOBAL const CLREG_QUAD * field,
          CLREG_GLOBAL float *            warped)
{
  const CLREG_POINT p = PlaceInMoving(voxel, &warp, field[voxel.offset]);
  const float       exact = ValueAt(moving, warp.moving.size, p.x, p.y, p.z);
  const float       value = !warp.truncates ? exact : exact < 0 ? -Floor(-exact) : Floor(exact);
  warped[voxel.offset] =
    IsInside(WholeBox(warp.moving.size), p.x, p.y, p.z) && value != warp.unseen ? value : CLREG_UNSEEN;
}

// The fixed image has no gradient across its edge. The warped one's is one-sided there, and beside what is unseen.
CLREG_INLINE float
GridDifference(
  Voxel voxel, int axis, const DemonsForce * force, CLREG_GLOBAL const float * fixed, CLREG_GLOBAL const float * warped)
{
  const int   n = voxel.offset;
  const int   back = AlongAxis(voxel.at, axis) > 0 ? StrideAlong(voxel.size, axis) : 0;
  const int   on = AlongAxis(voxel.at, axis) + 1 < AlongAxis(voxel.size, axis) ? StrideAlong(voxel.size, axis) : 0;
  const float ofFixed = back > 0 && on > 0 ? 0.5F * (fixed[n + on] - fixed[n - back]) : 0;
  const int   before = warped[n - back] != CLREG_UNSEEN ? back : 0;
  const int   after = warped[n + on] != CLREG_UNSEEN ? on : 0;
  const float ofWarped = (warped[n + after] - warped[n - before]) * (before > 0 && after > 0 ? 0.5F : 1);
  return (force->ofFixed > 0 ? force->ofFixed * ofFixed : 0) + (force->ofWarped > 0 ? force->ofWarped * ofWarped : 0);
}

// Returns the squared difference, the count, and the squared move in the world.
CLREG_INLINE Summands
PushDemon(Voxel                           voxel,
          DemonsWarp                      warp,
          DemonsForce                     force,
          CLREG_GLOBAL const float *      fixed,
          CLREG_GLOBAL const float *      moving,
          CLREG_GLOBAL const float *      warped,
          CLREG_GLOBAL const CLREG_QUAD * field,
          CLREG_GLOBAL CLREG_QUAD *       update)
{
  const CLREG_QUAD none = { 0, 0, 0, 0 };
  if (warped[voxel.offset] == CLREG_UNSEEN)
  {
    update[voxel.offset] = none;
    return SummandsOf(0, 0, 0);
  }
  CLREG_QUAD gradient;
  if (force.ofMapped > 0)
  {
    const CLREG_QUAD seen = SeenAt(moving, CLREG_NO_BUFFER, CLREG_NO_BUFFER, &warp.moving, 1,
                                   PlaceInMoving(voxel, &warp, field[voxel.offset]));
    gradient = MappedVector(&force.fromMoving, seen.x, seen.y, seen.z);
  }
  else
  {
    gradient =
      MappedVector(&force.fromGrid, GridDifference(voxel, 0, &force, fixed, warped),
                   GridDifference(voxel, 1, &force, fixed, warped), GridDifference(voxel, 2, &force, fixed, warped));
  }
  const float difference = fixed[voxel.offset] - warped[voxel.offset];
  const float denominator = SquaredLength(gradient) + force.damping * difference * difference;
  const float share =
    Abs(difference) < force.leastDifference || denominator < force.leastDenominator ? 0 : difference / denominator;
  const CLREG_QUAD move = Mixed(share, gradient, 0, none);
  update[voxel.offset] = MappedVector(&force.toVoxels, move.x, move.y, move.z);
  return SummandsOf(difference * difference, 1, SquaredLength(move));
}

CLREG_NAMESPACE_END
#endif
