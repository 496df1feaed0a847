#pragma once

#include "Models/LinkGrid.h"

namespace clreg
{
/** Slices of a level whose links are fitted by themselves. Slabs overlap, and each keeps only the planes of control
 * points that lie well away from its cuts. */
struct Slab
{
  LinkGrid     grid;
  Volume       voxels; ///< Without values.
  SplineLayout whole;  ///< Of the level's links.
  int          firstSlice = 0;
  int          firstPlane = 0; ///< Where the slab's control points begin among the whole's.
  int          firstKept = 0;  ///< Among the whole's planes.
  int          endOfKept = 0;

  /** Copies what is kept of the slab's control points to the whole's, which begin at control point `first`. */
  void
  Keep(const Executor & executor, const Buffer & own, const Buffer & all, int first) const;
};

/** As few as leave each at most `mostVoxels`. There are none if even one cell with its overlap is more. */
std::vector<Slab>
SlabsOf(const Volume & level, const LinkGrid & grid, std::ptrdiff_t mostVoxels);
} // namespace clreg
