#include "Models/LinkGrid.h"

#include <algorithm>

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
  axes.fill({ 1, 0, 1, 1 });
  for (int axis = 0; axis < dimension; ++axis)
  {
    // On thick slices, control points stay two voxels apart.
    const std::int64_t steps = size[axis] - 1;
    const auto         cells = std::max<std::int64_t>(
      1,
      std::min<std::int64_t>(std::llround(static_cast<double>(steps) * spacings[axis] / gridSpacing[axis]), steps / 2));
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
}

ControlPointStep
LinkGrid::Step() const
{
  ControlPointStep step{ {}, {}, LargestCoefficient, points };
  for (int axis = 0; axis < 3; ++axis)
  {
    step.lengthScale[axis] = static_cast<float>(IndexOf(voxels)[axis] > 1 ? 1 / layout.knotToWorld.Scales()[axis] : 0);
  }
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
