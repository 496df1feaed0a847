#include "clregMorphology.h"

#include <algorithm>

namespace clreg
{
Element
Element::Ball(double radius, const Vector & spacing)
{
  const auto reach = [&](int axis) { return spacing[axis] > 0 ? static_cast<int>(radius / spacing[axis]) : 0; };
  const auto square = [&](int axis, int steps) { return spacing[axis] * spacing[axis] * steps * steps; };
  Element    ball;
  for (int z = -reach(2); z <= reach(2); ++z)
  {
    for (int y = -reach(1); y <= reach(1); ++y)
    {
      for (int x = -reach(0); x <= reach(0); ++x)
      {
        if (square(0, x) + square(1, y) + square(2, z) <= radius * radius)
        {
          ball.Add({ x, y, z });
        }
      }
    }
  }
  return ball;
}

void
Element::Add(const Index & offset)
{
  if (!m_Runs.empty() && m_Runs.back().start == Index{ offset[0] - m_Runs.back().length, offset[1], offset[2] })
  {
    ++m_Runs.back().length;
  }
  else
  {
    m_Runs.push_back({ offset, 1 });
  }
}

Region
Element::Bounds() const
{
  Index low = m_Runs.at(0).start;
  Index high = low;
  for (const Run & run : m_Runs)
  {
    for (int axis = 0; axis < 3; ++axis)
    {
      low[axis] = std::min(low[axis], run.start[axis]);
      high[axis] = std::max(high[axis], run.start[axis] + (axis == 0 ? run.length - 1 : 0));
    }
  }
  return { low, { high[0] - low[0] + 1, high[1] - low[1] + 1, high[2] - low[2] + 1 } };
}

bool
Element::IsBox() const
{
  const Index size = Bounds().size;
  return static_cast<std::int64_t>(m_Runs.size()) == size[1] * size[2] &&
         std::all_of(m_Runs.begin(), m_Runs.end(), [&](const Run & run) { return run.length == size[0]; });
}

Region
Element::RegionUnder(const Region & output) const
{
  Region region = Bounds();
  for (int axis = 0; axis < 3; ++axis)
  {
    region.start[axis] += output.start[axis];
    region.size[axis] += output.size[axis] - 1;
  }
  return region;
}
} // namespace clreg
