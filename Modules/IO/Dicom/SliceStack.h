#pragma once

#include "Dicom/Volumes.h"

namespace clreg
{
inline constexpr double CoincidentWithin = 1e-3; ///< In millimetres.

/** Parallel slices of one size, wherever each lies, as volumes on a regular grid. */
class SliceStack
{
public:
  /** Throws an InputError that says why the slices are no volume. */
  explicit SliceStack(const DicomVolumes & series);

  /** Its warning says why the slices need resampling, if they do. */
  const Image &
  Header() const
  {
    return m_Header;
  }

  /** `stacked` has the slices in order, as they are. */
  Image
  Regridded(const Image & stacked) const;

  std::vector<std::size_t> order; ///< Of a volume's slices, from the lowest.
  bool                     isRegular = true;

private:
  void
  ChooseGrid();

  Image               m_Header;
  std::vector<Vector> m_Corners; // Of the ordered slices, in the voxels of the grid.
};
} // namespace clreg
