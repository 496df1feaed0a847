#include "Resample/Sampling.h"
#include "Resample/TapKernel.h"
#include "TapMath.h"

namespace clreg
{
namespace
{
constexpr int MostAxisTaps = 12;

template <typename Real>
struct TapBlock
{
  Real weights[MostAxisTaps][BlockSize];
  int  firsts[BlockSize];
};

template <typename Real>
CLREG_VECTORIZED void
PlaceTaps(const TapKernel & kernel, const Real * x, int count, int first, int last, TapBlock<Real> & block)
{
  const int taps = kernel.taps;
  const int edges = kernel.edges;
  Real      places[BlockSize];
  for (int n = 0; n < count; ++n)
  {
    const TapPlace<Real> placed = PlaceAmongTaps(x[n], first, last, taps);
    places[n] = placed.place;
    block.firsts[n] = placed.first;
  }
  const double * coefficient = kernel.polynomials.data();
  for (int tap = 0; tap < taps; ++tap)
  {
    Real * weight = block.weights[tap];
    std::fill_n(weight, count, static_cast<Real>(*coefficient++));
    for (int power = 0; power < kernel.degree; ++power)
    {
      const auto term = static_cast<Real>(*coefficient++);
      for (int n = 0; n < count; ++n)
      {
        weight[n] = weight[n] * places[n] + term;
      }
    }
    for (int n = 0; n < count && edges != MirroredEdges; ++n)
    {
      weight[n] = FinishedWeight(weight[n], places[n], tap, block.firsts[n] + tap, last - first + 1, taps, edges);
    }
  }
}

/** The voxels under a point's taps, with x side by side. */
template <typename Real>
struct Window
{
  const Real *   first;
  std::ptrdiff_t rowStep;
  std::ptrdiff_t planeStep;
};

// Rows along x are summed as vectors, over y and z, and only then weighed along x.
template <typename Real, int Taps>
Real
SumWindow(Window<Real> window, const TapBlock<Real> * axes, int n, int planeCount)
{
  Real columns[Taps] = {};
  for (int plane = 0; plane < planeCount; ++plane)
  {
    Real sums[Taps] = {};
    for (int row = 0; row < Taps; ++row)
    {
      const Real * voxels = window.first + plane * window.planeStep + row * window.rowStep;
#pragma omp simd
      for (int tap = 0; tap < Taps; ++tap)
      {
        sums[tap] += axes[1].weights[row][n] * voxels[tap];
      }
    }
#pragma omp simd
    for (int tap = 0; tap < Taps; ++tap)
    {
      columns[tap] += axes[2].weights[plane][n] * sums[tap];
    }
  }
  Real sum = 0;
  for (int tap = 0; tap < Taps; ++tap)
  {
    sum += axes[0].weights[tap][n] * columns[tap];
  }
  return sum;
}

template <typename Real>
Window<Real>
CopyAcrossEdges(const TapKernel & kernel, const Real * image, Extent size, Extent first, int planeCount, Real * copy)
{
  const int taps = kernel.taps;
  int       columns[MostAxisTaps];
  for (int tap = 0; tap < taps; ++tap)
  {
    columns[tap] = IndexWithin(first.x + tap, size.x, kernel.edges);
  }
  Real * next = copy;
  for (int plane = 0; plane < planeCount; ++plane)
  {
    const int z = IndexWithin(first.z + plane, size.z, kernel.edges);
    for (int row = 0; row < taps; ++row)
    {
      const Real * line = image + (z * size.y + IndexWithin(first.y + row, size.y, kernel.edges)) * size.x;
      next = std::transform(columns, columns + taps, next, [line](int x) { return line[x]; });
    }
  }
  return { copy, taps, taps * taps };
}

template <typename Real, int... Taps>
auto
SumWindowFor(int taps)
{
  decltype(&SumWindow<Real, 2>) chosen = nullptr;
  ((chosen = taps == Taps ? &SumWindow<Real, Taps> : chosen), ...);
  return chosen;
}
} // namespace

template <typename Real>
void
SumTaps(const TapKernel & kernel, const Real * image, IndexBox box, const PointBlock<Real> & points, Real * values)
{
  const Extent   size = SizeOf(box);
  const int      count = points.count;
  const int      taps = kernel.taps;
  const int      planeCount = size.z > 1 ? taps : 1;
  TapBlock<Real> axes[3];
  PlaceTaps(kernel, points.x, count, box.first.x, box.last.x, axes[0]);
  PlaceTaps(kernel, points.y, count, box.first.y, box.last.y, axes[1]);
  PlaceTaps(kernel, points.z, count, box.first.z, box.last.z, axes[2]);
  for (int tap = planeCount; tap < taps; ++tap)
  {
    std::transform(axes[2].weights[0], axes[2].weights[0] + count, axes[2].weights[tap], axes[2].weights[0],
                   std::plus());
  }
  const auto sumWindow = SumWindowFor<Real, 2, 3, 4, 5, 6, 8, 10, 12>(taps);
  Real       copy[MostAxisTaps * MostAxisTaps * MostAxisTaps];
  for (int n = 0; n < count; ++n)
  {
    values[n] = 0;
    if (IsInside(box, points.x[n], points.y[n], points.z[n]) != 0)
    {
      const Extent first{ axes[0].firsts[n], axes[1].firsts[n], size.z > 1 ? axes[2].firsts[n] : 0 };
      const bool   isWhole = std::min({ first.x, first.y, first.z, size.x - first.x - taps, size.y - first.y - taps,
                                        size.z - first.z - planeCount }) >= 0;
      const Window<Real> window =
        isWhole ? Window<Real>{ image + (first.z * size.y + first.y) * size.x + first.x, size.x, size.x * size.y }
                : CopyAcrossEdges(kernel, image, size, first, planeCount, copy);
      values[n] = sumWindow(window, axes, n, planeCount);
    }
  }
}

template void
SumTaps(const TapKernel &, const float *, IndexBox, const PointBlock<float> &, float *);
template void
SumTaps(const TapKernel &, const double *, IndexBox, const PointBlock<double> &, double *);
} // namespace clreg
