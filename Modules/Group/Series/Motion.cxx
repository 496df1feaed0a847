#include "clregSeries.h"

#include <algorithm>
#include <cmath>

namespace clreg
{
namespace
{
// FSL's directions lie along the voxel axes, with the first reversed where those are right-handed.
AffineMap
FslAxesOf(const AffineMap & grid)
{
  return grid.Orientation() * AffineMap::Scaling({ grid.Determinant() > 0 ? -1.0 : 1.0, 1, 1 });
}
} // namespace

AffineMap
FrameGridOf(const AffineMap & stackToWorld)
{
  const Vector spacing = stackToWorld.Scales();
  AffineMap    grid = AffineMap::Scaling({ spacing[0], spacing[1], 1 });
  if (std::abs(stackToWorld.rows[2][0]) / spacing[0] + std::abs(stackToWorld.rows[2][1]) / spacing[1] < 1e-6)
  {
    for (const int row : { 0, 1 })
    {
      grid.rows[row] = { stackToWorld.rows[row][0], stackToWorld.rows[row][1], 0, stackToWorld.rows[row][3] };
    }
  }
  return grid;
}

std::array<double, 6>
MotionParameters(const AffineMap & motion, const Vector & centre)
{
  const Vector moved = motion(centre);
  const auto   turn = motion.Orientation().rows;
  return { moved[0] - centre[0],
           moved[1] - centre[1],
           moved[2] - centre[2],
           std::atan2(turn[2][1], turn[2][2]),
           -std::asin(std::clamp(turn[2][0], -1.0, 1.0)),
           std::atan2(turn[1][0], turn[0][0]) };
}

Vector
RotatedDirection(const Vector &    direction,
                 const AffineMap & motion,
                 const AffineMap & seriesGrid,
                 const AffineMap & correctedGrid)
{
  return (FslAxesOf(correctedGrid).Transposed() * motion.Orientation().Transposed() * FslAxesOf(seriesGrid))(direction);
}
} // namespace clreg
