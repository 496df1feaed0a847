#pragma once

#include "clregStructures.h"

#include <algorithm>

namespace clreg
{
std::int64_t
VoxelsIn(const Runs & runs);

/** Appends voxels of a grid of that width, which must follow those of `runs`. */
void
Extend(Runs & runs, VoxelRun next, std::int64_t width);

/** The voxels of `a` that `b` has too, once that is moved by `shift` offsets. */
Runs
Intersection(const Runs & a, const Runs & b, std::int64_t shift = 0);

/** The voxels that have a face on the outside, or on the grid's edge. An axis of one voxel has no faces. */
Runs
SurfaceOf(const Runs & runs, const Index & size);

inline Index
IndexOfOffset(std::int64_t offset, const Index & size)
{
  return { offset % size[0], offset / size[0] % size[1], offset / size[0] / size[1] };
}

/** The smallest box around them all. It has no voxels if they have none. */
Region
BoxAround(const std::vector<const Runs *> & all, const Index & size);

/** Where a voxel of the grid lies in a box of it. */
std::int64_t
OffsetInBox(std::int64_t offset, const Index & size, const Region & box);

/** Gives those voxels of `values`, which fills the grid, one value. */
template <typename TValue>
void
FillRuns(const Runs & runs, TValue value, TValue * values)
{
  for (const VoxelRun & run : runs)
  {
    std::fill(values + run.first, values + run.end, value);
  }
}
} // namespace clreg
