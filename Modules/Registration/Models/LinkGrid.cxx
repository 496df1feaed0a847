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

LinkGrid::LinkGrid(const Volume & grid, int dimension, const Vector & knotSpacing, double smoothness)
{
  const Index  voxels = IndexOf(grid.size);
  const Vector spacings = grid.indexToWorld.Scales();
  Index        free{ 1, 1, 1 };
  Index        padded{ 1, 1, 1 };
  AffineMap    gridToIndex;
  axes.fill({ 1, 0, 1, 1 });
  for (int axis = 0; axis < dimension; ++axis)
  {
    // On thick slices, control points stay two voxels apart.
    const std::int64_t steps = voxels[axis] - 1;
    const auto         cells = std::max<std::int64_t>(
      1,
      std::min<std::int64_t>(std::llround(static_cast<double>(steps) * spacings[axis] / knotSpacing[axis]), steps / 2));
    const double voxelsPerCell = steps > 0 ? static_cast<double>(steps) / static_cast<double>(cells) : 1;
    free[axis] = cells + 3;
    padded[axis] = free[axis] + Rim + Rim;
    gridToIndex.rows[axis][axis] = voxelsPerCell;
    gridToIndex.rows[axis][3] = -(Rim + 1) * voxelsPerCell;
    axes[axis] = { static_cast<float>(1 / voxelsPerCell), 1, static_cast<int>(voxels[axis]),
                   static_cast<int>(free[axis]) };
  }
  layout = { grid.indexToWorld * gridToIndex, ExtentOf(padded), 0 };

  step.bound = LargestCoefficient;
  step.free = ExtentOf(free);
  step.padded = layout.size;
  const Vector gridSpacings = layout.knotToWorld.Scales();
  for (int axis = 0; axis < dimension; ++axis)
  {
    const double squaredLength = gridSpacings[axis] * gridSpacings[axis];
    const double pairs = static_cast<double>(CountOf(step.free)) * (1 - 1 / static_cast<double>(free[axis]));
    step.lengthScale[axis] = static_cast<float>(voxels[axis] > 1 ? 1 / gridSpacings[axis] : 0);
    step.stiffness[axis] = static_cast<float>(smoothness * static_cast<double>(CountOf(grid.size)) * squaredLength);
    step.axisStiffness[axis] = static_cast<float>(1 / (squaredLength * pairs));
  }
}
} // namespace clreg
