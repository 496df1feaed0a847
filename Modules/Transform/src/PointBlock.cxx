#include "Transform/PointBlock.h"

namespace clreg
{
namespace
{
template <typename Real>
struct SupportBlock
{
  Real weights[4][BlockSize];

  CLREG_INLINE int
  Set(int n, Support<Real> support)
  {
    weights[0][n] = support.w0;
    weights[1][n] = support.w1;
    weights[2][n] = support.w2;
    weights[3][n] = support.w3;
    return support.first;
  }

  CLREG_INLINE Real
  Blend(int n, const Real * first, std::ptrdiff_t step) const
  {
    return (weights[0][n] * first[0] + weights[1][n] * first[step]) +
           (weights[2][n] * first[2 * step] + weights[3][n] * first[3 * step]);
  }
};

template <typename Real>
CLREG_VECTORIZED void
AddCubicDisplacement(const ChainLink<Real> link, const Real * controlPoints, PointBlock<Real> & points)
{
  const int          count = points.count;
  SupportBlock<Real> x;
  SupportBlock<Real> y;
  SupportBlock<Real> z;
  int                corners[BlockSize];
  for (int n = 0; n < count; ++n)
  {
    const Point<Real> at = MapPoint(&link.toGrid, points.x[n], points.y[n], points.z[n]);
    const int row = z.Set(n, SupportAt(at.z, link.size.z)) * link.size.y + y.Set(n, SupportAt(at.y, link.size.y));
    corners[n] = 4 * (link.firstControlPoint + row * link.size.x + x.Set(n, SupportAt(at.x, link.size.x)));
  }

  const std::ptrdiff_t rowStep = std::ptrdiff_t{ 4 } * link.size.x;
  const std::ptrdiff_t planeStep = link.size.z > 1 ? rowStep * link.size.y : 0;
  // A row of four control points is sixteen Reals side by side, so y and z are reduced on whole vectors. Most rows
  // cross a cache line, so the points in one cell share a copy, which AVX-512 keeps in registers.
  alignas(64) Real columns[BlockSize][16];
  for (int n = 0; n < count;)
  {
    const int        corner = corners[n];
    alignas(64) Real rows[16 * 16];
    CLREG_SIMD
    for (std::ptrdiff_t lane = 0; lane < 16; ++lane)
    {
      CLREG_UNROLL
      for (std::ptrdiff_t row = 0; row < 16; ++row)
      {
        rows[16 * row + lane] = controlPoints[corner + row / 4 * planeStep + row % 4 * rowStep + lane];
      }
    }
    for (; n < count && corners[n] == corner; ++n)
    {
      CLREG_SIMD
      for (std::ptrdiff_t lane = 0; lane < 16; ++lane)
      {
        Real planes[4];
        CLREG_UNROLL
        for (std::ptrdiff_t plane = 0; plane < 4; ++plane)
        {
          planes[plane] = y.Blend(n, rows + 64 * plane + lane, 16);
        }
        columns[n][lane] = z.Blend(n, planes, 1);
      }
    }
  }
  alignas(64) Real moves[BlockSize][4];
  for (int n = 0; n < count; ++n)
  {
#pragma omp simd
    for (int axis = 0; axis < 4; ++axis)
    {
      moves[n][axis] = x.Blend(n, &columns[n][axis], 4);
    }
  }

  for (int n = 0; n < count; ++n)
  {
    const Point<Real> move = MapPoint(&link.fromGrid, moves[n][0], moves[n][1], moves[n][2]);
    points.Set(n, { points.x[n] + move.x, points.y[n] + move.y, points.z[n] + move.z });
  }
}

// A constant order lets the loops over the control points unroll.
template <typename Real, int Order>
CLREG_VECTORIZED void
AddAnyDisplacement(ChainLink<Real> link, const Real4<Real> * controlPoints, PointBlock<Real> & points)
{
  link.order = Order;
  for (int n = 0; n < points.count; ++n)
  {
    const Point<Real> d =
      DisplacementAt(&link, controlPoints, MapPoint(&link.toGrid, points.x[n], points.y[n], points.z[n]));
    const Point<Real> move = MapPoint(&link.fromGrid, d.x, d.y, d.z);
    points.Set(n, { points.x[n] + move.x, points.y[n] + move.y, points.z[n] + move.z });
  }
}

template <typename Real>
CLREG_VECTORIZED void
MapBlock(const PointMap<Real> map, PointBlock<Real> & points)
{
  const int count = points.count;
  for (int n = 0; n < count; ++n)
  {
    points.Set(n, MapPoint(&map, points.x[n], points.y[n], points.z[n]));
  }
}
} // namespace

template <typename Real>
void
AddDisplacement(const ChainLink<Real> & link, const Buffer & controlPoints, PointBlock<Real> & points)
{
  if (IsWideCubic(&link) != 0)
  {
    AddCubicDisplacement(link, HostData<Real>(controlPoints), points);
    return;
  }
  const std::array byOrder{ &AddAnyDisplacement<Real, FieldOrder>, &AddAnyDisplacement<Real, 1>,
                            &AddAnyDisplacement<Real, 2>, &AddAnyDisplacement<Real, 3> };
  byOrder.at(link.order)(link, HostData<Real4<Real>>(controlPoints), points);
}

template <typename Real>
void
ThroughChain(const CompiledChain<Real> & chain, PointBlock<Real> & points, std::size_t firstLink)
{
  for (std::size_t n = firstLink; n < chain.links.size(); ++n)
  {
    AddDisplacement(chain.links[n], chain.controlPoints, points);
  }
  MapBlock(chain.last, points);
}

template void
AddDisplacement(const ChainLink<float> &, const Buffer &, PointBlock<float> &);
template void
AddDisplacement(const ChainLink<double> &, const Buffer &, PointBlock<double> &);
template void
ThroughChain(const CompiledChain<float> &, PointBlock<float> &, std::size_t);
template void
ThroughChain(const CompiledChain<double> &, PointBlock<double> &, std::size_t);
} // namespace clreg
