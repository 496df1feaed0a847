#include "Models/LinkGrid.h"

#include <algorithm>
#include <limits>

namespace clreg
{
namespace
{
constexpr int Rim = 3;

// In grid spacings. Choi and Lee (2000) show that a cubic B-spline is one-to-one below 1 / 2.48.
constexpr float LargestCoefficient = 0.4F;
} // namespace

LinkGrid::LinkGrid(const Volume & grid, int dimension, const Vector & gridSpacing)
  : voxels(grid.size)
{
  const Index  size = IndexOf(grid.size);
  const Vector spacings = grid.indexToWorld.Scales();
  Index        free{ 1, 1, 1 };
  Index        padded{ 1, 1, 1 };
  AffineMap    gridToIndex;
  double       finest = std::numeric_limits<double>::max();
  for (int axis = 0; axis < dimension; ++axis)
  {
    finest = size[axis] > 1 ? std::min(finest, spacings[axis]) : finest;
  }
  axes.fill({ 1, 0, 1, 1 });
  for (int axis = 0; axis < dimension; ++axis)
  {
    // Control points stay two voxels apart, but thick slices may each move by themselves.
    const std::int64_t steps = size[axis] - 1;
    const double       length = static_cast<double>(steps) * spacings[axis];
    const auto         most = std::min(steps, static_cast<std::int64_t>(length / (2 * finest) + 1e-6));
    const auto         cells =
      std::max<std::int64_t>(1, std::min<std::int64_t>(std::llround(length / gridSpacing[axis]), most));
    const double voxelsPerCell = steps > 0 ? static_cast<double>(steps) / static_cast<double>(cells) : 1;
    free[axis] = cells + 3;
    padded[axis] = free[axis] + Rim + Rim;
    gridToIndex.rows[axis][axis] = voxelsPerCell;
    gridToIndex.rows[axis][3] = -(Rim + 1) * voxelsPerCell;
    axes[axis] = { static_cast<float>(1 / voxelsPerCell), 1, static_cast<int>(size[axis]),
                   static_cast<int>(free[axis]) };
  }
  layout = { grid.indexToWorld * gridToIndex, ExtentOf(padded), 0 };

  points = { ExtentOf(free), layout.size };
  knots = { { points.free.x - 2, points.free.y - 2, dimension > 2 ? points.free.z - 2 : 1 }, layout.size };
  knotToWorld = layout.knotToWorld * AffineMap::Translation({ Rim + 1, Rim + 1, dimension > 2 ? Rim + 1.0 : 0 });
  voxelsPerPoint = static_cast<double>(CountOf(voxels)) / static_cast<double>(CountOf(points.free));
  voxelsPerKnot = static_cast<double>(CountOf(voxels)) / static_cast<double>(CountOf(knots.free));
}

ControlPointStep
LinkGrid::Step(std::optional<int> onlyAxis) const
{
  ControlPointStep step{ {}, {}, 1, LargestCoefficient, points };
  for (int axis = 0; axis < 3; ++axis)
  {
    const bool moves = IndexOf(voxels)[axis] > 1 && onlyAxis.value_or(axis) == axis;
    step.lengthScale[axis] = static_cast<float>(moves ? 1 / layout.knotToWorld.Scales()[axis] : 0);
  }
  const auto still = static_cast<float>(std::count(step.lengthScale, step.lengthScale + 3, 0.0F));
  step.perAxis = 1 / std::max(3 - still, 1.0F);
  return step;
}

void
ForEachFreeRow(const Executor & executor, ControlGrid grid, const std::function<void(int, Extent)> & visit)
{
  executor.ParallelForRows(grid.free,
                           [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                           {
                             for (auto row = static_cast<int>(begin); row < end; ++row)
                             {
                               visit(4 * row * grid.free.x, { 0, row % grid.free.y, row / grid.free.y });
                             }
                           });
}
} // namespace clreg
