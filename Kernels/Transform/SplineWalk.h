// Evaluates a B-spline whose axes are the voxel grid's along one column of voxels. Four control point planes, already
// reduced over x and y, stay in registers, so a voxel costs four taps instead of 64. Device code only.
#include "Chain.h"

typedef struct
{
  Support x, y;
  Real4   p0, p1, p2, p3;
  int     column; // The control point at the support's corner in plane 0.
  int     plane;  // The one that p0 holds.
} SplineWalk;

CLREG_INLINE SplineWalk
StartWalk(const ChainLink * link, int x, int y)
{
  SplineWalk walk;
  walk.x = SupportAt(fma(link->toGrid.m[0], (Real)x, link->toGrid.m[3]), link->size.x);
  walk.y = SupportAt(fma(link->toGrid.m[5], (Real)y, link->toGrid.m[7]), link->size.y);
  walk.p0 = walk.p1 = walk.p2 = walk.p3 = (Real4)0;
  walk.column = link->firstControlPoint + walk.y.first * link->rowStep + walk.x.first;
  walk.plane = -4;
  return walk;
}

CLREG_INLINE Support
SupportOfSlice(const ChainLink * link, int z)
{
  return SupportAt(fma(link->toGrid.m[10], (Real)z, link->toGrid.m[11]), link->size.z);
}

// The displacement, in grid spacings, on the slice whose support is `z`.
CLREG_INLINE Real4
WalkTo(SplineWalk * walk, const ChainLink * link, __global const Real4 * controlPoints, Support z)
{
  if (z.first != walk->plane)
  {
    const int ahead = z.first - walk->plane;
    const int slice = link->size.z > 1 ? link->planeStep : 0;
#pragma unroll 1
    for (int plane = z.first + (ahead > 0 && ahead < 4 ? 4 - ahead : 0); plane < z.first + 4; ++plane)
    {
      walk->p0 = walk->p1;
      walk->p1 = walk->p2;
      walk->p2 = walk->p3;
      walk->p3 = ReduceGridPlane(controlPoints + (walk->column + plane * slice), link->rowStep, walk->x, walk->y);
    }
    walk->plane = z.first;
  }
  return Blend4(z, walk->p0, walk->p1, walk->p2, walk->p3);
}
