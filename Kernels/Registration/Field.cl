// Operations on the dense field of FieldMath.h. An item that takes a `run` walks that many voxels along z.
#include "FieldMath.h"
#include "Indexing.h"
#include "Interpolation.h"
#include "SplineWalk.h"

__kernel void
SelectCovered(__global const float * fixed,
              __global const float * fixedMask,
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
  const int              counts = (!fixedMask || fixedMask[n] > 0) &&
                     IsCovered(movingMask, movingSize, position[0], position[plane], position[2 * plane]);
  selected[n] = counts ? fmax(fixed[n], 0.0F) : CLREG_LEFT_OUT;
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
                __global float * restrict gradients)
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
  for (int z = at.z * run; z < min(at.z * run + run, layout.size.z); ++z)
  {
    __global const float * voxel = field + FieldOffset(layout, at.x, at.y, z);
    const size_t           n = OffsetOf(layout.size, at.x, at.y, z);
    const float            counts = selected[n] >= 0 ? 1.0F : 0.0F;
    const ValueAndGradient u = FieldAround(voxel, layout.step);
    const ValueAndGradient v = FieldAround(voxel + plane, layout.step);
    const ValueAndGradient w = FieldAround(voxel + 2 * plane, layout.step);
    const float4           d = WalkTo(&walk, &link, controlPoints, SupportOfSlice(&link, z)) * spacing;
    const Point            p = { FieldAfterMove(u, d.x, d.y, d.z), FieldAfterMove(v, d.x, d.y, d.z),
                                 FieldAfterMove(w, d.x, d.y, d.z) };
    const Cell             cell = CellAt(WholeBox(movingSize), p);
    const ValueAndGradient image =
      ExtendedTrilinear(CornersOf(moving, cell), cell.fraction.x, cell.fraction.y, cell.fraction.z);
    warped[n] = counts * image.value;
    gradients[n] = spacing.x * DerivativeAlong(image, u.dx, v.dx, w.dx);
    gradients[n + count] = spacing.y * DerivativeAlong(image, u.dy, v.dy, w.dy);
    gradients[n + 2 * count] = spacing.z * DerivativeAlong(image, u.dz, v.dz, w.dz);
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
