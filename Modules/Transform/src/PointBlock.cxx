#include "PointBlock.h"

#include <cstring>

namespace clreg
{
namespace
{
template <typename Real>
struct SupportBlock
{
  Real weights[4][BlockSize];

  CLREG_INLINE int
  Set(int n, KnotSupport<Real> support)
  {
    weights[0][n] = support.w0;
    weights[1][n] = support.w1;
    weights[2][n] = support.w2;
    weights[3][n] = support.w3;
    return support.first;
  }
};

// Two knots side by side, which is one AVX register of floats.
template <typename Real>
struct KnotPair
{
#ifdef __GNUC__
  typedef Real Lanes __attribute__((
    vector_size(8 * sizeof(Real)), aligned(sizeof(Real)), may_alias)); // NOLINT(modernize-use-using): drops attributes.
  Lanes        lanes;

  CLREG_INLINE void
  Add(Real weight, const Real * knots)
  {
    lanes += weight * *reinterpret_cast<const Lanes *>(knots);
  }
  CLREG_INLINE void
  Add(Real weight, const KnotPair & other)
  {
    lanes += weight * other.lanes;
  }
#else
  Real lanes[8];

  void
  Add(Real weight, const Real * knots)
  {
    for (int lane = 0; lane < 8; ++lane)
    {
      lanes[lane] += weight * knots[lane];
    }
  }
  void
  Add(Real weight, const KnotPair & other)
  {
    Add(weight, other.lanes);
  }
#endif
};

template <typename Real>
CLREG_VECTORIZED void
AddDisplacement(const ChainStage<Real> stage, const Real * knots, PointBlock<Real> & points)
{
  const int          count = points.count;
  SupportBlock<Real> x;
  SupportBlock<Real> y;
  SupportBlock<Real> z;
  int                corners[BlockSize];
  for (int n = 0; n < count; ++n)
  {
    const Point<Real> at = MapPoint(&stage.toKnots, points.x[n], points.y[n], points.z[n]);
    const int row = z.Set(n, SupportAt(at.z, stage.size.z)) * stage.size.y + y.Set(n, SupportAt(at.y, stage.size.y));
    corners[n] = 4 * (stage.firstKnot + row * stage.size.x + x.Set(n, SupportAt(at.x, stage.size.x)));
  }

  const std::ptrdiff_t rowStep = std::ptrdiff_t{ 4 } * stage.size.x;
  const std::ptrdiff_t planeStep = stage.size.z > 1 ? rowStep * stage.size.y : 0;
  Real                 columns[2][BlockSize][8];
  for (int n = 0; n < count; ++n)
  {
    KnotPair<Real> sums[2] = {};
    const Real * corner = knots + corners[n];
    for (int plane = 0; plane < 4; ++plane, corner += planeStep)
    {
      KnotPair<Real> planeSums[2] = {};
      CLREG_UNROLL
      for (int row = 0; row < 4; ++row)
      {
        planeSums[0].Add(y.weights[row][n], corner + row * rowStep);
        planeSums[1].Add(y.weights[row][n], corner + row * rowStep + 8);
      }
      sums[0].Add(z.weights[plane][n], planeSums[0]);
      sums[1].Add(z.weights[plane][n], planeSums[1]);
    }
    std::memcpy(columns[0][n], &sums[0], sizeof(sums[0]));
    std::memcpy(columns[1][n], &sums[1], sizeof(sums[1]));
  }

  Real moves[BlockSize][4];
  for (int n = 0; n < count; ++n)
  {
    for (int axis = 0; axis < 4; ++axis)
    {
      moves[n][axis] = x.weights[0][n] * columns[0][n][axis] + x.weights[1][n] * columns[0][n][axis + 4] +
                       x.weights[2][n] * columns[1][n][axis] + x.weights[3][n] * columns[1][n][axis + 4];
    }
  }
  for (int n = 0; n < count; ++n)
  {
    const Point<Real> move = MapPoint(&stage.fromKnots, moves[n][0], moves[n][1], moves[n][2]);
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
ThroughChain(const CompiledChain<Real> & chain, PointBlock<Real> & points)
{
  for (const ChainStage<Real> & stage : chain.stages)
  {
    AddDisplacement(stage, HostData<Real>(chain.knots), points);
  }
  MapBlock(chain.last, points);
}

template void
ThroughChain(const CompiledChain<float> &, PointBlock<float> &);
template void
ThroughChain(const CompiledChain<double> &, PointBlock<double> &);
} // namespace clreg
