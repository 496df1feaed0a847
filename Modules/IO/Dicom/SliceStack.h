#pragma once

#include "IO/ImageFile.h"

#include <functional>
#include <vector>

namespace clreg
{
inline constexpr double CoincidentWithin = 1e-3; ///< In millimetres.

/** Parallel slices of one size, wherever each lies, as a volume. */
class SliceStack
{
public:
  /** `slices` are headers of one slice each, in any order. Throws an InputError that says why they are no volume. */
  explicit SliceStack(std::vector<Image> slices);

  /** Its warning says why the slices need resampling, if they do. */
  const Image &
  Header() const
  {
    return m_Header;
  }

  /** `read` gets a slice's place among those given, and may be called from several threads. */
  Image
  Assemble(int threads, const std::function<Image(std::size_t)> & read) const;

private:
  void
  ChooseGrid();

  /** `stacked` has the slices in order, as they are. */
  Image
  Regridded(const Image & stacked, int threads) const;

  Image                    m_Header;
  Index                    m_StackSize{};
  std::vector<std::size_t> m_Order;
  std::vector<Vector>      m_Corners; // Of the ordered slices, in the voxels of the grid.
  bool                     m_IsRegular = true;
};
} // namespace clreg
