#include "Transform/SplineRows.h"

namespace clreg
{
namespace
{
template <typename Real>
CLREG_INLINE Real
Blend(const Support<Real> & support, Real a, Real b, Real c, Real d)
{
  return support.w0 * a + support.w1 * b + support.w2 * c + support.w3 * d;
}

template <typename Real>
CLREG_VECTORIZED void
BlendPlanes(const Support<Real> & given, const Real * first, std::ptrdiff_t step, int count, Real * blended)
{
  const Support<Real> support = given;
  CLREG_SIMD
  for (int n = 0; n < count; ++n)
  {
    blended[n] = Blend(support, first[n], first[n + step], first[n + 2 * step], first[n + 3 * step]);
  }
}

// `slots` is laid out as SplineRows::m_Expanded.
template <typename Real>
CLREG_VECTORIZED void
BlendRows(const Support<Real> &  given,
          const PointMap<Real> & toVoxels,
          const Real *           slots,
          std::ptrdiff_t         width,
          PointBlock<Real> &     moves)
{
  const Support<Real> support = given;
  const int           count = moves.count;
  Real * const        components[3] = { moves.x, moves.y, moves.z };
  for (std::ptrdiff_t axis = 0; axis < 3; ++axis)
  {
    const auto         row = [&](int n) { return slots + (3 * ((support.first + n) & 3) + axis) * width; };
    const Real * const rows[4] = { row(0), row(1), row(2), row(3) };
    const Real         scale = toVoxels.m[5 * axis];
    CLREG_SIMD
    for (int n = 0; n < count; ++n)
    {
      components[axis][n] = scale * Blend(support, rows[0][n], rows[1][n], rows[2][n], rows[3][n]);
    }
  }
}

template <typename Real>
CLREG_VECTORIZED void
ExpandRow(const Real * controlPoints, const Support<Real> * supports, int width, Real * planes)
{
  for (int first = 0; first < width; first += BlockSize)
  {
    const int count = std::min(BlockSize, width - first);
    Real      moves[BlockSize][4];
    for (int n = 0; n < count; ++n)
    {
      const Support<Real> & support = supports[first + n];
      const Real *          controlPoint = controlPoints + 4 * support.first;
      for (int axis = 0; axis < 4; ++axis)
      {
        moves[n][axis] =
          Blend(support, controlPoint[axis], controlPoint[axis + 4], controlPoint[axis + 8], controlPoint[axis + 12]);
      }
    }
    CLREG_SIMD
    for (int n = 0; n < count; ++n)
    {
      planes[first + n] = moves[n][0];
      planes[first + n + width] = moves[n][1];
      planes[first + n + 2 * width] = moves[n][2];
    }
  }
}
} // namespace

template <typename Real>
SplineRows<Real>::SplineRows(const ChainLink<Real> & link, const Real * controlPoints, int firstX, int width)
  : m_Link(link)
  , m_ControlPoints(controlPoints + std::ptrdiff_t{ 4 } * link.firstControlPoint)
  , m_Width(width)
  , m_AlongX(width)
  , m_Reduced(std::size_t{ 4 } * link.size.x)
  , m_Expanded(std::size_t{ 12 } * width)
{
  m_Held.fill({ -1, 0 });
  for (int x = 0; x < width; ++x)
  {
    m_AlongX[x] = SupportOfVoxel(link, 0, firstX + x, link.size.x);
  }
}

template <typename Real>
void
SplineRows<Real>::MoveTo(int y, int z)
{
  m_AlongY = SupportOfVoxel(m_Link, 1, y, m_Link.size.y);
  const int rowStep = 4 * m_Link.size.x;
  const int planeStep = m_Link.size.z > 1 ? rowStep * m_Link.size.y : 0;
  for (int row = m_AlongY.first; row < m_AlongY.first + 4; ++row)
  {
    if (m_Held[row % 4] != std::pair(row, z))
    {
      const Support<Real> alongZ = SupportOfVoxel(m_Link, 2, z, m_Link.size.z);
      const Real *        first = m_ControlPoints + alongZ.first * planeStep + row * rowStep;
      BlendPlanes(alongZ, first, planeStep, rowStep, m_Reduced.data());
      ExpandRow(m_Reduced.data(), m_AlongX.data(), m_Width, &m_Expanded[3 * (row % 4) * m_Width]);
      m_Held[row % 4] = { row, z };
    }
  }
}

template <typename Real>
void
SplineRows<Real>::Evaluate(int first, PointBlock<Real> & moves) const
{
  BlendRows(m_AlongY, m_Link.fromGrid, &m_Expanded[first], m_Width, moves);
}

template class SplineRows<float>;
template class SplineRows<double>;
} // namespace clreg
