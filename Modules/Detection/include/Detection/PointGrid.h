#pragma once

#include "clregGeometry.h"

#include <cmath>
#include <map>
#include <vector>

namespace clreg
{
inline double
DistanceBetween(const Vector & a, const Vector & b)
{
  const double x = a[0] - b[0];
  const double y = a[1] - b[1];
  const double z = a[2] - b[2];
  return std::sqrt(x * x + y * y + z * z);
}

/** Points sorted into blocks, so that finding those near a place takes no longer as there are more. */
class PointGrid
{
public:
  explicit PointGrid(double reach, const std::vector<Vector> & points = {})
    : m_Reach(reach)
  {
    for (const Vector & point : points)
    {
      Add(point);
    }
  }

  /** They are numbered from 0. */
  void
  Add(const Vector & point)
  {
    m_Blocks[BlockOf(point)].push_back(static_cast<int>(m_Points.size()));
    m_Points.push_back(point);
  }

  /** Calls `visit(number, distance)` for each point within reach. */
  template <typename TVisit>
  void
  ForEachNear(const Vector & place, TVisit && visit) const
  {
    const Index at = BlockOf(place);
    for (std::int64_t x = at[0] - 1; x <= at[0] + 1; ++x)
    {
      for (std::int64_t y = at[1] - 1; y <= at[1] + 1; ++y)
      {
        const Index last{ x, y, at[2] + 1 };
        for (auto block = m_Blocks.lower_bound({ x, y, at[2] - 1 }); block != m_Blocks.end() && block->first <= last;
             ++block)
        {
          for (const int n : block->second)
          {
            const double distance = DistanceBetween(place, m_Points[n]);
            distance <= m_Reach ? visit(n, distance) : void();
          }
        }
      }
    }
  }

  /** To the nearest point but the one `skipped`, or the reach if that is less. */
  double
  DistanceFrom(const Vector & place, int skipped = -1) const
  {
    double least = m_Reach;
    ForEachNear(place, [&](int n, double distance) { least = n != skipped && distance < least ? distance : least; });
    return least;
  }

private:
  Index
  BlockOf(const Vector & point) const
  {
    const auto along = [&](int axis) { return static_cast<std::int64_t>(std::floor(point[axis] / m_Reach)); };
    return { along(0), along(1), along(2) };
  }

  double                            m_Reach;
  std::vector<Vector>               m_Points;
  std::map<Index, std::vector<int>> m_Blocks;
};
} // namespace clreg
