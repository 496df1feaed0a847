#include "Models/Knots.h"

#include "KnotMath.h"
#include "KnotsProgram.h"
#include "Resample/Sampling.h"

namespace clreg
{
namespace
{
CLREG_VECTORIZED void
MoveBlockOfKnots(const KnotStep step, const float * field, Extent first, int count, const float * before, float * moves)
{
  PointBlock<float> points;
  points.count = count;
  for (int n = 0; n < count; ++n)
  {
    points.Set(n, KnotInField(&step, { first.x + n, first.y, first.z },
                              before != nullptr ? before + std::ptrdiff_t{ 4 } * n : nullptr));
  }
  const CellBlock<float> cells(WholeBox(step.padded), points);
  PointBlock<float>      held;
  float * const          components[3] = { held.x, held.y, held.z };
  for (int axis = 0; axis < 3; ++axis)
  {
    const CornerBlock<float> corners(field + axis * CountOf(step.padded), step.padded, cells);
    CLREG_SIMD
    for (int n = 0; n < count; ++n)
    {
      components[axis][n] = Trilinear(corners.At(n), cells.fractions.x[n], cells.fractions.y[n], cells.fractions.z[n]);
    }
  }
  for (int n = 0; n < count; ++n)
  {
    StoreKnotMove(&step, { first.x + n, first.y, first.z }, points.At(n), held.At(n),
                  before != nullptr ? before[4 * n + 3] : 1, moves + std::ptrdiff_t{ 4 } * n);
  }
}

// `from` and `to` place the knots in the spaces that the field leads from and to. They have moved by `before`, unless
// that is empty.
Buffer
MoveKnots(const Executor &  executor,
          ControlGrid       knots,
          const Field &     field,
          const AffineMap & from,
          const AffineMap & to,
          const Buffer &    before)
{
  const KnotStep step{ knots, field.layout.padded, RoundedMap<float>(field.paddedToWorld.Inverse() * from),
                       RoundedMap<float>(to.Inverse() * field.targetToWorld) };
  Buffer         moves = executor.Allocate(4 * CountOf(knots.padded));
  if (executor.OnDevice())
  {
    executor.Launch({ KnotsProgram, "MoveKnots" }, OverItems(static_cast<int>(CountOf(knots.padded))), step,
                    field.positions, before, moves);
    return moves;
  }
  executor.Zero(moves, 4 * CountOf(knots.padded) * sizeof(float));
  ForEachFreeRow(executor, knots,
                 [&](int, Extent row)
                 {
                   for (Extent first = row; first.x < knots.free.x; first.x += BlockSize)
                   {
                     MoveBlockOfKnots(step, HostData(field.positions), first,
                                      std::min(BlockSize, knots.free.x - first.x),
                                      before ? HostData(before) + PaddedOffset(knots, first) : nullptr,
                                      HostData(moves) + PaddedOffset(knots, first));
                   }
                 });
  return moves;
}
} // namespace

Buffer
DeformationAtKnots(const Executor & executor, const LinkGrid & grid, const Field & field)
{
  return MoveKnots(executor, grid.knots, field, grid.knotToWorld, field.linearPart * grid.knotToWorld, {});
}

Buffer
RoundTripAtKnots(const Executor & executor,
                 const LinkGrid & grid,
                 const Field &    field,
                 const Buffer &   deformation,
                 const Field &    reverse)
{
  return MoveKnots(executor, grid.knots, reverse, field.linearPart * grid.knotToWorld, grid.knotToWorld, deformation);
}
} // namespace clreg
