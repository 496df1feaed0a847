// Operations on the dense field of FieldMath.h. An item that takes a `run` walks that many voxels along z.
#include "FieldMath.h"
#include "Indexing.h"
#include "Interpolation.h"
#include "SplineWalk.h"
#include "VoxelKernels.h"

#define LARGEST_HALF 65504.0F

__kernel void
RefineField(Extent size, int axis, int samples, __global const float * restrict coarse, __global float * restrict fine)
{
  AT_THIS_VOXEL(size, RefineVoxel(voxel, axis, samples, coarse, fine));
}

__kernel void
SelectCovered(__global const float * fixed,
              __global const float * fixedMask,
              int                    firstVoxel,
              __global const float * field,
              FieldLayout            layout,
              __global const float * movingMask,
              Extent                 movingSize,
              __global float *       selected)
{
  const Extent at = ThisItem();
  if (IsBeyond(at, layout.size))
  {
    return;
  }
  const size_t           n = OffsetOf(layout.size, at.x, at.y, at.z);
  const size_t           plane = CountOf(layout.padded);
  __global const float * position = field + FieldOffset(layout, at.x, at.y, at.z);
  const int              counts = (!fixedMask || fixedMask[firstVoxel + n] > 0) &&
                     IsCovered(movingMask, movingSize, position[0], position[plane], position[2 * plane]);
  selected[n] = counts ? fmax(fixed[firstVoxel + n], 0.0F) : CLREG_LEFT_OUT;
}

CLREG_INLINE float3
PositionAt(__global const float * restrict field, size_t plane, int offset)
{
  return (float3)(field[offset], (field + plane)[offset], (field + 2 * plane)[offset]);
}

__kernel void
WarpThroughLink(__global const float * restrict field,
                FieldLayout layout,
                ChainLink   link,
                __global const float4 * restrict controlPoints,
                __global const float * restrict selected,
                __global const float * restrict moving,
                Extent movingSize,
                int    run,
                __global float * restrict warped,
                __global half * restrict gradients)
{
  const Extent at = ThisItem();
  if (at.x >= layout.size.x || at.y >= layout.size.y)
  {
    return;
  }
  const size_t plane = CountOf(layout.padded);
  const size_t count = CountOf(layout.size);
  const float4 spacing = (float4)(link.fromGrid.m[0], link.fromGrid.m[5], link.fromGrid.m[10], 0);
  SplineWalk   walk = StartWalk(&link, at.x, at.y);
  int          own = FieldOffset(layout, at.x, at.y, at.z * run);
  float3       below = PositionAt(field, plane, own - layout.step.z);
  float3       here = PositionAt(field, plane, own);
#pragma unroll 1
  for (int z = at.z * run; z < min(at.z * run + run, layout.size.z); ++z, own += layout.step.z)
  {
    // As FieldAround, with the column's positions kept in registers.
    const float3 above = PositionAt(field, plane, own + layout.step.z);
    const float3 dx =
      0.5F * (PositionAt(field, plane, own + layout.step.x) - PositionAt(field, plane, own - layout.step.x));
    const float3 dy =
      0.5F * (PositionAt(field, plane, own + layout.step.y) - PositionAt(field, plane, own - layout.step.y));
    const float3           dz = 0.5F * (above - below);
    const ValueAndGradient u = { here.x, dx.x, dy.x, dz.x };
    const ValueAndGradient v = { here.y, dx.y, dy.y, dz.y };
    const ValueAndGradient w = { here.z, dx.z, dy.z, dz.z };
    below = here;
    here = above;
    const int              n = (z * layout.size.y + at.y) * layout.size.x + at.x;
    const float            counts = selected[n] >= 0 ? 1.0F : 0.0F;
    const float4           d = WalkTo(&walk, &link, controlPoints, SupportOfSlice(&link, z)) * spacing;
    const Point            p = { FieldAfterMove(u, d.x, d.y, d.z), FieldAfterMove(v, d.x, d.y, d.z),
                                 FieldAfterMove(w, d.x, d.y, d.z) };
    const Cell             cell = CellAt(WholeBox(movingSize), p);
    const ValueAndGradient image =
      ExtendedTrilinear(CornersOf(moving, cell), cell.fraction.x, cell.fraction.y, cell.fraction.z);
    warped[n] = counts * image.value;
    const float3 along = { DerivativeAlong(image, u.dx, v.dx, w.dx), DerivativeAlong(image, u.dy, v.dy, w.dy),
                           DerivativeAlong(image, u.dz, v.dz, w.dz) };
    const float3 gradient = clamp(spacing.xyz * along, -LARGEST_HALF, LARGEST_HALF);
    vstore_half(gradient.x, n, gradients);
    vstore_half(gradient.y, n + count, gradients);
    vstore_half(gradient.z, n + 2 * count, gradients);
  }
}

// `link` starts from the padded grid. The field continues linearly beyond it.
__kernel void
ComposeLink(__global const float * restrict field,
            Extent    padded,
            ChainLink link,
            __global const float4 * restrict controlPoints,
            int run,
            __global float * restrict composed)
{
  const Extent at = ThisItem();
  if (at.x >= padded.x || at.y >= padded.y)
  {
    return;
  }
  SplineWalk walk = StartWalk(&link, at.x, at.y);
  for (int z = at.z * run; z < min(at.z * run + run, padded.z); ++z)
  {
    const float4 d = WalkTo(&walk, &link, controlPoints, SupportOfSlice(&link, z));
    const Point  p = { fma(d.x, link.fromGrid.m[0], (float)at.x), fma(d.y, link.fromGrid.m[5], (float)at.y),
                       fma(d.z, link.fromGrid.m[10], (float)z) };
    const Cell   cell = CellAt(WholeBox(padded), p);
    for (int axis = 0; axis < 3; ++axis)
    {
      const size_t plane = axis * CountOf(padded);
      composed[plane + OffsetOf(padded, at.x, at.y, z)] =
        Trilinear(CornersOf(field + plane, cell), cell.fraction.x, cell.fraction.y, cell.fraction.z);
    }
  }
}
