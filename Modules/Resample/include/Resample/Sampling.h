#pragma once

#include "InterpolationMath.h"
#include "Transform/PointBlock.h"

#include <cstring>

// The CPU's linear interpolation, in three loops of which only the middle one, the fetch, is not vectorised.
namespace clreg
{
inline Extent
SizeOf(IndexBox box)
{
  return { box.last.x - box.first.x + 1, box.last.y - box.first.y + 1, box.last.z - box.first.z + 1 };
}

template <typename Real>
struct CellBlock
{
  PointBlock<Real> fractions; ///< Outside [0, 1] beyond the edge voxels.
  int              inSlice[BlockSize];
  int              slice[BlockSize];

  CLREG_INLINE
  CellBlock(const IndexBox box, const PointBlock<Real> & points)
  {
    const int count = fractions.count = points.count;
    const int width = SizeOf(box).x;
    for (int n = 0; n < count; ++n)
    {
      const Real x = LowerNeighbour(points.x[n], box.first.x, box.last.x);
      const Real y = LowerNeighbour(points.y[n], box.first.y, box.last.y);
      const Real z = LowerNeighbour(points.z[n], box.first.z, box.last.z);
      fractions.Set(n, { points.x[n] - x, points.y[n] - y, points.z[n] - z });
      inSlice[n] = (static_cast<int>(y) - box.first.y) * width + static_cast<int>(x) - box.first.x;
      slice[n] = static_cast<int>(z) - box.first.z;
    }
  }
};

template <typename TPixel>
struct alignas(64) CornerBlock
{
  TPixel pairs[4][2 * BlockSize]; ///< Neighbours along x, which one load brings.

  template <typename Real>
  CLREG_INLINE
  CornerBlock(const TPixel * image, Extent size, const CellBlock<Real> & cells)
  {
    const std::ptrdiff_t slice = std::ptrdiff_t{ size.x } * size.y;
    const std::ptrdiff_t stepY = size.y > 1 ? size.x : 0;
    const std::ptrdiff_t stepZ = size.z > 1 ? slice : 0;
    const TPixel * const rows[4] = { image, image + stepY, image + stepZ, image + stepY + stepZ };
    const std::ptrdiff_t count = cells.fractions.count;
    for (std::ptrdiff_t n = 0; n < count; ++n)
    {
      const std::ptrdiff_t offset = cells.slice[n] * slice + cells.inSlice[n];
      CLREG_UNROLL
      for (int row = 0; row < 4; ++row)
      {
        if (size.x > 1)
        {
          std::memcpy(&pairs[row][2 * n], rows[row] + offset, 2 * sizeof(TPixel));
        }
        else
        {
          pairs[row][2 * n] = pairs[row][2 * n + 1] = rows[row][offset];
        }
      }
    }
  }

  template <typename Real = TPixel>
  CLREG_INLINE Corners<Real>
               At(std::ptrdiff_t n) const
  {
    return { static_cast<Real>(pairs[0][2 * n]), static_cast<Real>(pairs[0][2 * n + 1]),
             static_cast<Real>(pairs[1][2 * n]), static_cast<Real>(pairs[1][2 * n + 1]),
             static_cast<Real>(pairs[2][2 * n]), static_cast<Real>(pairs[2][2 * n + 1]),
             static_cast<Real>(pairs[3][2 * n]), static_cast<Real>(pairs[3][2 * n + 1]) };
  }
};

/** A float image's values and gradients at a block of points. */
class GradientSampler
{
public:
  CLREG_INLINE
  GradientSampler(const float * image, Extent size, const PointBlock<float> & points)
    : m_Cells(WholeBox(size), points)
    , m_Corners(image, size, m_Cells)
  {
  }

  CLREG_INLINE ValueAndGradient<float>
               At(int n) const
  {
    return TrilinearWithGradient(m_Corners.At(n), m_Cells.fractions.x[n], m_Cells.fractions.y[n],
                                 m_Cells.fractions.z[n]);
  }

private:
  CellBlock<float>   m_Cells;
  CornerBlock<float> m_Corners;
};
} // namespace clreg
