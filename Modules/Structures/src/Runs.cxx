#include "Structures/Runs.h"

#include <numeric>

namespace clreg
{
std::int64_t
VoxelsIn(const Runs & runs)
{
  return std::accumulate(runs.begin(), runs.end(), std::int64_t{},
                         [](std::int64_t sum, const VoxelRun & run) { return sum + run.end - run.first; });
}

void
Extend(Runs & runs, VoxelRun next, std::int64_t width)
{
  if (!runs.empty() && runs.back().end == next.first && next.first % width != 0)
  {
    runs.back().end = next.end;
  }
  else if (next.first < next.end)
  {
    runs.push_back(next);
  }
}

Runs
Intersection(const Runs & a, const Runs & b, std::int64_t shift)
{
  Runs both;
  for (auto one = a.begin(), other = b.begin(); one != a.end() && other != b.end();)
  {
    const VoxelRun shared{ std::max(one->first, other->first + shift), std::min(one->end, other->end + shift) };
    if (shared.first < shared.end)
    {
      both.push_back(shared);
    }
    ++(one->end < other->end + shift ? one : other);
  }
  return both;
}

Runs
SurfaceOf(const Runs & runs, const Index & size)
{
  const std::int64_t ends = size[0] > 1 ? 1 : 0;
  Runs               inner;
  for (const VoxelRun & run : runs)
  {
    // A shift along y would wrap the first and last rows into another slice.
    const std::int64_t y = IndexOfOffset(run.first, size)[1];
    if ((size[1] == 1 || (y > 0 && y + 1 < size[1])) && run.end - run.first > 2 * ends)
    {
      inner.push_back({ run.first + ends, run.end - ends });
    }
  }
  for (const std::int64_t stride : { size[1] > 1 ? size[0] : 0, size[2] > 1 ? size[0] * size[1] : 0 })
  {
    inner = Intersection(Intersection(inner, runs, stride), runs, -stride);
  }
  Runs surface;
  auto hole = inner.begin();
  for (VoxelRun rest : runs)
  {
    for (; hole != inner.end() && hole->end <= rest.end; ++hole)
    {
      Extend(surface, { rest.first, hole->first }, size[0]);
      rest.first = hole->end;
    }
    Extend(surface, rest, size[0]);
  }
  return surface;
}

Region
BoxAround(const std::vector<const Runs *> & all, const Index & size)
{
  Index low = size;
  Index end{};
  for (const Runs * runs : all)
  {
    for (const VoxelRun & run : *runs)
    {
      const Index at = IndexOfOffset(run.first, size);
      for (int axis = 0; axis < 3; ++axis)
      {
        low[axis] = std::min(low[axis], at[axis]);
        end[axis] = std::max(end[axis], at[axis] + (axis == 0 ? run.end - run.first : 1));
      }
    }
  }
  return end[0] > 0 ? Region{ low, { end[0] - low[0], end[1] - low[1], end[2] - low[2] } } : Region{ {}, {} };
}

std::int64_t
OffsetInBox(std::int64_t offset, const Index & size, const Region & box)
{
  const Index at = IndexOfOffset(offset, size);
  return ((at[2] - box.start[2]) * box.size[1] + at[1] - box.start[1]) * box.size[0] + at[0] - box.start[0];
}
} // namespace clreg
