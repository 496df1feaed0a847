// Evaluates a B-spline whose axes are the voxel grid's along one column of voxels. Four knot planes, already reduced
// over x and y, stay in registers, so a voxel costs four taps instead of 64. Device code only.
#include "Chain.h"

typedef struct
{
  KnotSupport x, y;
  Real4       p0, p1, p2, p3;
  int         column; // The knot at the support's corner in plane 0.
  int         plane;  // The one that p0 holds.
} SplineWalk;

CLREG_INLINE SplineWalk
StartWalk(const ChainStage * stage, int x, int y)
{
  SplineWalk walk;
  walk.x = SupportAt(fma(stage->toKnots.m[0], (Real)x, stage->toKnots.m[3]), stage->size.x);
  walk.y = SupportAt(fma(stage->toKnots.m[5], (Real)y, stage->toKnots.m[7]), stage->size.y);
  walk.p0 = walk.p1 = walk.p2 = walk.p3 = (Real4)0;
  walk.column = stage->firstKnot + walk.y.first * stage->rowStep + walk.x.first;
  walk.plane = -4;
  return walk;
}

CLREG_INLINE KnotSupport
SupportOfSlice(const ChainStage * stage, int z)
{
  return SupportAt(fma(stage->toKnots.m[10], (Real)z, stage->toKnots.m[11]), stage->size.z);
}

// The displacement, in knot spacings, on the slice whose support is `z`.
CLREG_INLINE Real4
WalkTo(SplineWalk * walk, const ChainStage * stage, __global const Real4 * knots, KnotSupport z)
{
  if (z.first != walk->plane)
  {
    const int ahead = z.first - walk->plane;
    const int slice = stage->size.z > 1 ? stage->planeStep : 0;
#pragma unroll 1
    for (int plane = z.first + (ahead > 0 && ahead < 4 ? 4 - ahead : 0); plane < z.first + 4; ++plane)
    {
      walk->p0 = walk->p1;
      walk->p1 = walk->p2;
      walk->p2 = walk->p3;
      walk->p3 = ReduceKnotPlane(knots + (walk->column + plane * slice), stage->rowStep, walk->x, walk->y);
    }
    walk->plane = z.first;
  }
  return Blend4(z, walk->p0, walk->p1, walk->p2, walk->p3);
}
