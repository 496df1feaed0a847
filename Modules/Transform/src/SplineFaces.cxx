#include "clregSplineFaces.h"

#include "SplineMath.h"

#include <algorithm>
#include <cmath>

namespace clreg
{
SplineFaces::SplineFaces(const Chain & chain)
{
  constexpr double rounding = 1e-6; // Of a grid's length. The kernels' own slack is a third of this.
  AffineMap        before;
  for (const auto & step : chain)
  {
    const auto * map = std::get_if<AffineMap>(&step);
    const auto * spline = std::get_if<Spline>(&step);
    before = map != nullptr ? *map * before : before;
    for (int axis = 0; spline != nullptr && axis < spline->Dimension(); ++axis)
    {
      const auto   row = (spline->knotToWorld.Inverse() * before).rows[axis];
      const auto   length = static_cast<double>(spline->size[axis]);
      const double unit = rounding * length;
      const double margin = MarginOf(spline->order);
      for (const double face : { margin, length - 1 - margin })
      {
        m_Planes.push_back({ row[0] / unit, row[1] / unit, row[2] / unit, (row[3] - face) / unit });
      }
    }
  }
}

bool
SplineFaces::Hold(const Vector & point) const
{
  return std::any_of(m_Planes.begin(), m_Planes.end(),
                     [&](const auto & plane) {
                       return std::abs(plane[0] * point[0] + plane[1] * point[1] + plane[2] * point[2] + plane[3]) <= 1;
                     });
}

std::vector<Index>
SplineFaces::VoxelsOf(const Region & region, const AffineMap & indexToWorld) const
{
  std::vector<Index> voxels;
  for (const auto & inWorld : m_Planes)
  {
    const auto plane = (AffineMap{ { inWorld } } * indexToWorld).rows[0];
    double     low = plane[3];
    double     high = plane[3];
    for (int axis = 0; axis < 3; ++axis)
    {
      const double first = plane[axis] * static_cast<double>(region.start[axis]);
      const double last = plane[axis] * static_cast<double>(region.End(axis) - 1);
      low += std::min(first, last);
      high += std::max(first, last);
    }
    // Along a row, the distance is linear.
    for (std::int64_t row = 0; low <= 1 && high >= -1 && row < region.size[1] * region.size[2]; ++row)
    {
      const std::int64_t y = region.start[1] + row % region.size[1];
      const std::int64_t z = region.start[2] + row / region.size[1];
      const double       atZero = plane[1] * static_cast<double>(y) + plane[2] * static_cast<double>(z) + plane[3];
      const double       slope = plane[0] != 0 ? plane[0] : 1e-30;
      const auto         within = [&](double x)
      {
        return static_cast<std::int64_t>(
          std::clamp(x, static_cast<double>(region.start[0]), static_cast<double>(region.End(0))));
      };
      const std::int64_t end = within(std::floor(-atZero / slope + 1 / std::abs(slope)) + 1);
      for (std::int64_t x = within(std::ceil(-atZero / slope - 1 / std::abs(slope))); x < end; ++x)
      {
        voxels.push_back({ x, y, z });
      }
    }
  }
  return voxels;
}
} // namespace clreg
