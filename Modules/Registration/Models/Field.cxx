#include "Models/Field.h"

#include "Compute/Voxels.h"
#include "FieldProgram.h"
#include "Resample/Sampling.h"
#include "Transform/MapGrid.h"
#include "Transform/SplineRows.h"

#include <utility>

namespace clreg
{
namespace
{
constexpr int LongestRun = 32;

// With two samples to a cell, a cubic between them is off by at most a twentieth of the spline's roughest part.
constexpr float NarrowestSampledCell = 4;
constexpr int   ShortestSampledAxis = 8;

bool
AreCellsWide(const CompiledChain<float> & chain, int axis)
{
  return std::all_of(chain.links.begin(), chain.links.end(),
                     [axis](const ChainLink<float> & link)
                     {
                       const float * column = link.toGrid.m + axis;
                       return NarrowestSampledCell * std::hypot(column[0], column[4], column[8]) <= 1;
                     });
}

// Pointers to a block's first voxel.
struct WarpBlock
{
  const float * field;
  const float * selected;
  float *       warped;
  float *       gradients;
};

CLREG_VECTORIZED void
WarpMovedBlock(const WarpBlock     block,
               const FieldLayout   layout,
               const Point<float>  spacing,
               const Volume &      moving,
               PointBlock<float> & moves)
{
  const std::ptrdiff_t fieldPlane = CountOf(layout.padded);
  const std::ptrdiff_t plane = CountOf(layout.size);
  const int            count = moves.count;
  PointBlock<float>    points;
  points.count = count;
  PointBlock<float> fieldGradients[3];
  float * const     coordinates[3] = { points.x, points.y, points.z };
  for (int axis = 0; axis < 3; ++axis)
  {
    CLREG_SIMD
    for (int n = 0; n < count; ++n)
    {
      const ValueAndGradient<float> around = FieldAround(block.field + axis * fieldPlane + n, layout.step);
      coordinates[axis][n] = FieldAfterMove(around, moves.x[n], moves.y[n], moves.z[n]);
      fieldGradients[axis].Set(n, { around.dx, around.dy, around.dz });
    }
  }
  const CellBlock<float>   cells(WholeBox(moving.size), points);
  const CornerBlock<float> corners(HostData(moving.values), moving.size, cells);
  CLREG_SIMD
  for (int n = 0; n < count; ++n)
  {
    const ValueAndGradient<float> image =
      ExtendedTrilinear(corners.At(n), cells.fractions.x[n], cells.fractions.y[n], cells.fractions.z[n]);
    block.warped[n] = block.selected[n] >= 0 ? image.value : 0;
    block.gradients[n] =
      spacing.x * DerivativeAlong(image, fieldGradients[0].x[n], fieldGradients[1].x[n], fieldGradients[2].x[n]);
    block.gradients[n + plane] =
      spacing.y * DerivativeAlong(image, fieldGradients[0].y[n], fieldGradients[1].y[n], fieldGradients[2].y[n]);
    block.gradients[n + 2 * plane] =
      spacing.z * DerivativeAlong(image, fieldGradients[0].z[n], fieldGradients[1].z[n], fieldGradients[2].z[n]);
  }
}

CLREG_VECTORIZED void
ComposeBlock(const float * field, Extent padded, const PointBlock<float> & points, float * composed)
{
  const CellBlock<float> cells(WholeBox(padded), points);
  const int              count = points.count;
  for (std::ptrdiff_t plane = 0; plane < 3 * CountOf(padded); plane += CountOf(padded))
  {
    const CornerBlock<float> corners(field + plane, padded, cells);
    CLREG_SIMD
    for (int n = 0; n < count; ++n)
    {
      composed[plane + n] = Trilinear(corners.At(n), cells.fractions.x[n], cells.fractions.y[n], cells.fractions.z[n]);
    }
  }
}

CLREG_VECTORIZED void
SelectRow(const float *      fixed,
          const float *      fixedMask,
          const float *      x,
          std::ptrdiff_t     plane,
          int                width,
          const ImageLevel & moving,
          float *            selected)
{
  const IndexBox box = WholeBox(moving.image.size);
  CLREG_SIMD
  for (int n = 0; n < width; ++n)
  {
    const float value = AtLeast(fixed[n], 0.0F);
    selected[n] = IsInside(box, x[n], x[n + plane], x[n + 2 * plane]) != 0 ? value : CLREG_LEFT_OUT;
  }
  for (int n = 0; n < width && (fixedMask != nullptr || moving.mask); ++n)
  {
    if ((fixedMask != nullptr && fixedMask[n] <= 0) ||
        IsCovered(HostData(moving.mask), moving.image.size, x[n], x[n + plane], x[n + 2 * plane]) == 0)
    {
      selected[n] = CLREG_LEFT_OUT;
    }
  }
}
} // namespace

Extent
Field::PaddedSize(Extent size)
{
  return { size.x > 1 ? size.x + 2 : 1, size.y > 1 ? size.y + 2 : 1, size.z > 1 ? size.z + 2 : 1 };
}

Field::Field(const Volume & grid, Buffer positions, const AffineMap & targetToWorld, const AffineMap & linearPart)
  : positions(std::move(positions))
  , targetToWorld(targetToWorld)
  , linearPart(linearPart)
{
  const Extent size = grid.size;
  const Extent padded = PaddedSize(size);
  layout = { size, padded, { size.x > 1 ? 1 : 0, size.y > 1 ? padded.x : 0, size.z > 1 ? padded.x * padded.y : 0 } };
  paddedToWorld = grid.indexToWorld * AffineMap::Translation({ 0.5 * (size.x - padded.x), 0.5 * (size.y - padded.y),
                                                               0.5 * (size.z - padded.z) });
}

void
FillField(
  const Executor & executor, const Field & field, const PackedChain & chain, bool isSmooth, const Buffer & scratch)
{
  const AffineMap toTarget = field.targetToWorld.Inverse();
  const auto      exact = Compile<float>(chain, field.paddedToWorld, toTarget);
  const Index     padded = IndexOf(field.layout.padded);
  Index           size = padded;
  AffineMap       toPadded;
  Buffer          from = field.positions;
  Buffer          to = scratch;
  for (int axis = 0; axis < 3; ++axis)
  {
    if (isSmooth && !exact.links.empty() && padded[axis] >= ShortestSampledAxis && AreCellsWide(exact, axis))
    {
      size[axis] = (padded[axis] - 1) / 2 + 4;
      toPadded.rows[axis][axis] = 2;
      toPadded.rows[axis][3] = -2;
      std::swap(from, to); // So that the last pass writes the field.
    }
  }
  MapGrid(executor, Compile<float>(chain, field.paddedToWorld * toPadded, toTarget), ExtentOf(size), from);
  for (int axis = 0; axis < 3; ++axis)
  {
    if (const auto samples = static_cast<int>(std::exchange(size[axis], padded[axis])); samples != padded[axis])
    {
      ForEachVoxel<RefineVoxel>(executor, { FieldProgram, "RefineField" }, ExtentOf(size), axis, samples, from, to);
      std::swap(from, to);
    }
  }
}

void
SelectCovered(const Executor &   executor,
              const ImageLevel & fixed,
              const Field &      field,
              const ImageLevel & moving,
              const Buffer &     selected)
{
  const Extent size = field.layout.size;
  if (executor.OnDevice())
  {
    executor.Launch({ FieldProgram, "SelectCovered" }, OverItems(size), fixed.image.values, fixed.mask,
                    field.firstVoxel, field.positions, field.layout, moving.mask, moving.image.size, selected);
    return;
  }
  executor.ParallelForRows(size,
                           [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                           {
                             for (auto row = static_cast<int>(begin); row < end; ++row)
                             {
                               const std::ptrdiff_t first = std::ptrdiff_t{ row } * size.x;
                               SelectRow(HostData(fixed.image.values) + field.firstVoxel + first,
                                         fixed.mask ? HostData(fixed.mask) + field.firstVoxel + first : nullptr,
                                         HostData(field.positions) +
                                           FieldOffset(field.layout, 0, row % size.y, row / size.y),
                                         CountOf(field.layout.padded), size.x, moving, HostData(selected) + first);
                             }
                           });
}

void
WarpThroughLink(const Executor &             executor,
                const Field &                field,
                const CompiledChain<float> & link,
                const Buffer &               selected,
                const Volume &               moving,
                const Buffer &               warped,
                const Buffer &               gradients)
{
  const Extent             size = field.layout.size;
  const ChainLink<float> & only = link.links.front();
  if (executor.OnDevice())
  {
    const int run = executor.RunLength(size, LongestRun, 2);
    executor.Launch({ FieldProgram, "WarpThroughLink" }, OverItems(size.x, size.y, DivideUp(size.z, run)),
                    field.positions, field.layout, only, link.controlPoints, selected, moving.values, moving.size, run,
                    warped, gradients);
    return;
  }
  const Point<float> spacing{ only.fromGrid.m[0], only.fromGrid.m[5], only.fromGrid.m[10] };
  executor.ParallelForRows(
    size,
    [&](std::ptrdiff_t begin, std::ptrdiff_t end)
    {
      SplineRows<float> spline(only, HostData(link.controlPoints), 0, size.x);
      PointBlock<float> moves;
      for (auto row = static_cast<int>(begin); row < end; ++row)
      {
        spline.MoveTo(row % size.y, row / size.y);
        ForEachBlockOfRow(size.x,
                          [&](int x, int count)
                          {
                            const std::ptrdiff_t first = std::ptrdiff_t{ row } * size.x + x;
                            moves.count = count;
                            spline.Evaluate(x, moves);
                            WarpMovedBlock(
                              { HostData(field.positions) + FieldOffset(field.layout, x, row % size.y, row / size.y),
                                HostData(selected) + first, HostData(warped) + first, HostData(gradients) + first },
                              field.layout, spacing, moving, moves);
                          });
      }
    });
}

void
ComposeLink(const Executor & executor, const Field & field, const CompiledChain<float> & link, const Buffer & composed)
{
  const Extent padded = field.layout.padded;
  if (executor.OnDevice())
  {
    const int run = executor.RunLength(padded, LongestRun);
    executor.Launch({ FieldProgram, "ComposeLink" }, OverItems(padded.x, padded.y, DivideUp(padded.z, run)),
                    field.positions, padded, link.links.front(), link.controlPoints, run, composed);
    return;
  }
  ForEachMappedBlock<float>(executor, link, {}, padded,
                            [&](const PointBlock<float> & points, std::ptrdiff_t offset)
                            { ComposeBlock(HostData(field.positions), padded, points, HostData(composed) + offset); });
}
} // namespace clreg
