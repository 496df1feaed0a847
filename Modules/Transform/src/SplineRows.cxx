#include "SplineRows.h"

namespace clreg
{
namespace
{
template <typename Real>
CLREG_INLINE Real
Blend(const KnotSupport<Real> & support, Real a, Real b, Real c, Real d)
{
  return support.w0 * a + support.w1 * b + support.w2 * c + support.w3 * d;
}

template <typename Real>
CLREG_VECTORIZED void
BlendRows(
  const KnotSupport<Real> support, const std::array<const Real *, 4> rows, Real scale, int count, Real * blended)
{
  CLREG_SIMD
  for (int n = 0; n < count; ++n)
  {
    blended[n] = scale * Blend(support, rows[0][n], rows[1][n], rows[2][n], rows[3][n]);
  }
}

template <typename Real>
CLREG_VECTORIZED void
ExpandRow(const Real * knots, const KnotSupport<Real> * supports, int width, Real * planes)
{
  for (int first = 0; first < width; first += BlockSize)
  {
    const int count = std::min(BlockSize, width - first);
    Real      moves[BlockSize][4];
    for (int n = 0; n < count; ++n)
    {
      const KnotSupport<Real> & support = supports[first + n];
      const Real *              knot = knots + 4 * support.first;
      for (int axis = 0; axis < 4; ++axis)
      {
        moves[n][axis] = Blend(support, knot[axis], knot[axis + 4], knot[axis + 8], knot[axis + 12]);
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
SplineRows<Real>::SplineRows(const ChainStage<Real> & stage, const Real * knots, int firstX, int width)
  : m_Stage(stage)
  , m_Knots(knots + std::ptrdiff_t{ 4 } * stage.firstKnot)
  , m_Width(width)
  , m_AlongX(width)
  , m_Reduced(std::size_t{ 4 } * stage.size.x)
  , m_Expanded(std::size_t{ 12 } * width)
{
  m_Held.fill({ -1, 0 });
  for (int x = 0; x < width; ++x)
  {
    m_AlongX[x] = SupportOfVoxel(stage, 0, firstX + x, stage.size.x);
  }
}

template <typename Real>
void
SplineRows<Real>::MoveTo(int y, int z)
{
  m_AlongY = SupportOfVoxel(m_Stage, 1, y, m_Stage.size.y);
  const int rowStep = 4 * m_Stage.size.x;
  const int planeStep = m_Stage.size.z > 1 ? rowStep * m_Stage.size.y : 0;
  for (int row = m_AlongY.first; row < m_AlongY.first + 4; ++row)
  {
    if (m_Held[row % 4] != std::pair(row, z))
    {
      const KnotSupport<Real> alongZ = SupportOfVoxel(m_Stage, 2, z, m_Stage.size.z);
      const Real *            first = m_Knots + alongZ.first * planeStep + row * rowStep;
      BlendRows<Real>(alongZ, { first, first + planeStep, first + 2 * planeStep, first + 3 * planeStep }, 1, rowStep,
                      m_Reduced.data());
      ExpandRow(m_Reduced.data(), m_AlongX.data(), m_Width, &m_Expanded[3 * (row % 4) * m_Width]);
      m_Held[row % 4] = { row, z };
    }
  }
}

template <typename Real>
void
SplineRows<Real>::Evaluate(int first, PointBlock<Real> & moves) const
{
  const std::array<Real *, 3> components{ moves.x, moves.y, moves.z };
  for (int axis = 0; axis < 3; ++axis)
  {
    const auto row = [&](int n) { return &m_Expanded[(3 * ((m_AlongY.first + n) % 4) + axis) * m_Width + first]; };
    BlendRows<Real>(m_AlongY, { row(0), row(1), row(2), row(3) }, m_Stage.fromKnots.m[5 * axis], moves.count,
                    components[axis]);
  }
}

template class SplineRows<float>;
template class SplineRows<double>;
} // namespace clreg
