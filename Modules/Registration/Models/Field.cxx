#include "Models/Field.h"

#include "FieldProgram.h"
#include "Resample/Sampling.h"
#include "Transform/MapGrid.h"
#include "Transform/SplineRows.h"

namespace clreg
{
namespace
{
constexpr int LongestRun = 12;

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
SelectCovered(const Executor &   executor,
              const ImageLevel & fixed,
              const Field &      field,
              const ImageLevel & moving,
              const Buffer &     selected)
{
  const Extent size = field.layout.size;
  if (executor.OnDevice())
  {
    executor.Launch({ FieldProgram, "SelectCovered" }, OverItems(size), fixed.image.values, fixed.mask, field.positions,
                    field.layout, moving.mask, moving.image.size, selected);
    return;
  }
  executor.ParallelForRows(
    size,
    [&](std::ptrdiff_t begin, std::ptrdiff_t end)
    {
      for (auto row = static_cast<int>(begin); row < end; ++row)
      {
        const std::ptrdiff_t first = std::ptrdiff_t{ row } * size.x;
        SelectRow(HostData(fixed.image.values) + first, fixed.mask ? HostData(fixed.mask) + first : nullptr,
                  HostData(field.positions) + FieldOffset(field.layout, 0, row % size.y, row / size.y),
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
    const int run = executor.RunLength(size, LongestRun);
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
