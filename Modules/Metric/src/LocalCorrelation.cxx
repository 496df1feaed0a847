#include "Metric/LocalCorrelation.h"

#include "LocalCorrelationProgram.h"

#include <algorithm>
#include <utility>

namespace clreg
{
namespace
{
constexpr Extent WindowTile{ 28, 12, 1 }; // TILE_X and TILE_Y in LocalCorrelation.cl
constexpr int    Radius = CLREG_WINDOW_RADIUS;
constexpr int    BandRows = 32;

LaunchRange
OverTiles(Extent size)
{
  return OverGroups(DivideUp(size.x, WindowTile.x), DivideUp(size.y, WindowTile.y), size.z);
}

struct Planes
{
  float *        first;
  std::ptrdiff_t step;

  CLREG_INLINE Triple
  Load(std::ptrdiff_t n) const
  {
    return { first[n], first[n + step], first[n + 2 * step] };
  }

  CLREG_INLINE void
  Store(std::ptrdiff_t n, Triple triple) const
  {
    first[n] = triple.p;
    first[n + step] = triple.q;
    first[n + 2 * step] = triple.r;
  }
};

// A pass says which terms a voxel adds to its windows, and what becomes of a window's sums.
struct FixedPass
{
  const float * fixed;
  float         varianceFloor;
  Planes        statistics;

  CLREG_INLINE Triple
  Terms(std::ptrdiff_t n) const
  {
    return FixedTerms(fixed[n]);
  }
  CLREG_INLINE void
  Finish(std::ptrdiff_t n, Triple sums) const
  {
    statistics.Store(n, FixedStatistics(sums, fixed[n], varianceFloor));
  }
};

template <bool VKeepsCorrelations>
struct FitPass
{
  const float *   fixed;
  const float *   warped;
  CorrelationRule rule;
  Planes          statistics;
  Planes          derivatives;
  float *         correlations;

  CLREG_INLINE Triple
  Terms(std::ptrdiff_t n) const
  {
    return MovingTerms(fixed[n], warped[n]);
  }

  CLREG_INLINE void
  Finish(std::ptrdiff_t n, Triple sums) const
  {
    const WindowFit fit = FitWindow(sums, statistics.Load(n), rule);
    derivatives.Store(n, fit.derivative);
    if constexpr (VKeepsCorrelations)
    {
      correlations[n] = WindowValue(fit.correlation, rule);
    }
  }
};

struct DerivativePass
{
  const float * fixed;
  float *       warped;
  Planes        derivatives;
  Triple        fused;

  CLREG_INLINE Triple
  Terms(std::ptrdiff_t n) const
  {
    return derivatives.Load(n);
  }
  CLREG_INLINE void
  Finish(std::ptrdiff_t n, Triple sums) const
  {
    warped[n] = CorrelationDerivative(SumOfTriples(sums, fused), fixed[n], warped[n]);
  }
};

CLREG_INLINE Triple
Plus(Triple sums, float weight, Triple terms)
{
  return { sums.p + weight * terms.p, sums.q + weight * terms.q, sums.r + weight * terms.r };
}

template <typename TPass>
CLREG_VECTORIZED void
SumAlongZ(const TPass pass, Extent size, float rim, int y, int z, const Planes sums)
{
  std::ptrdiff_t rows[CLREG_WINDOW];
  float          weights[CLREG_WINDOW];
  for (int step = 0; step < CLREG_WINDOW; ++step)
  {
    const int slice = std::clamp(z + step - Radius, 0, size.z - 1);
    rows[step] = (std::ptrdiff_t{ slice } * size.y + std::clamp(y, 0, size.y - 1)) * size.x;
    weights[step] = slice == z + step - Radius && y >= 0 && y < size.y ? TapWeight(rim, step) : 0;
  }
  CLREG_SIMD
  for (std::ptrdiff_t x = 0; x < size.x; ++x)
  {
    Triple sum{};
    CLREG_UNROLL
    for (int step = 0; step < CLREG_WINDOW; ++step)
    {
      sum = Plus(sum, weights[step], pass.Terms(rows[step] + x));
    }
    sums.Store(x, sum);
  }
}

// `ring` holds a window's rows in a circle, from row `oldest` on. Each plane of a row has zeros for a radius on both
// sides.
template <typename TPass>
CLREG_VECTORIZED void
FinishRow(
  const TPass pass, const float * ring, int oldest, float rim, const Planes alongY, int width, std::ptrdiff_t first)
{
  const std::ptrdiff_t rowFloats = 3 * alongY.step;
  const float *        rows[CLREG_WINDOW];
  for (int step = 0; step < CLREG_WINDOW; ++step)
  {
    rows[step] = ring + (oldest + step) % CLREG_WINDOW * rowFloats;
  }
  CLREG_SIMD
  for (std::ptrdiff_t n = 0; n < rowFloats; ++n)
  {
    float sum = rim * rows[0][n];
    CLREG_UNROLL
    for (int step = 1; step < CLREG_WINDOW; ++step)
    {
      sum += TapWeight(rim, step) * rows[step][n];
    }
    alongY.first[n] = sum;
  }
  CLREG_SIMD
  for (std::ptrdiff_t x = 0; x < width; ++x)
  {
    Triple sums = Plus({}, rim, alongY.Load(x));
    CLREG_UNROLL
    for (int step = 1; step < CLREG_WINDOW; ++step)
    {
      sums = Plus(sums, TapWeight(rim, step), alongY.Load(x + step));
    }
    pass.Finish(first + x, sums);
  }
}

// A task is a band of rows in one slice. The next task is the next slice, whose inputs are mostly in the cache.
template <typename TPass>
void
SumWindows(const Executor & executor, Extent size, float rim, const TPass & pass)
{
  const std::ptrdiff_t step = std::ptrdiff_t{ 8 } * DivideUp(size.x + 2 * Radius, 8);
  executor.ParallelFor(std::ptrdiff_t{ DivideUp(size.y, BandRows) } * size.z, 1,
                       [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                       {
                         std::vector<float> ring(3 * step * CLREG_WINDOW);
                         std::vector<float> alongY(3 * step);
                         for (std::ptrdiff_t task = begin; task < end; ++task)
                         {
                           const auto z = static_cast<int>(task % size.z);
                           const auto firstRow = static_cast<int>(task / size.z) * BandRows;
                           for (int y = firstRow - 2 * Radius; y < std::min(firstRow + BandRows, size.y); ++y)
                           {
                             SumAlongZ(pass, size, rim, y + Radius, z,
                                       { &ring[3 * step * ((y + 2 * Radius) % CLREG_WINDOW) + Radius], step });
                             if (y >= firstRow)
                             {
                               FinishRow(pass, ring.data(), y % CLREG_WINDOW, rim, { alongY.data(), step }, size.x,
                                         (std::ptrdiff_t{ z } * size.y + y) * size.x);
                             }
                           }
                         }
                       });
}
} // namespace

LocalCorrelation::LocalCorrelation(
  const Executor & executor, Buffer fixed, Extent size, CorrelationRule rule, Buffer statistics, Buffer scratch)
  : m_Executor(executor)
  , m_Fixed(std::move(fixed))
  , m_Size(size)
  , m_Rule(rule)
  , m_Statistics(std::move(statistics))
  , m_Scratch(std::move(scratch))
{
  if (executor.OnDevice())
  {
    executor.Launch({ LocalCorrelationProgram, "DescribeFixedWindows" }, OverTiles(size), m_Fixed, size, rule,
                    m_Statistics);
  }
  else
  {
    SumWindows(executor, size, rule.rim,
               FixedPass{ HostData(m_Fixed), rule.varianceFloor, { HostData(m_Statistics), CountOf(size) } });
  }
}

void
LocalCorrelation::Differentiate(const Buffer & warped, bool keepsValue)
{
  const Triple fused = std::exchange(m_Fused, {});
  m_Correlations = keepsValue ? m_Executor.Allocate(CountOf(m_Size)) : Buffer();
  if (m_Executor.OnDevice())
  {
    m_Executor.Launch({ LocalCorrelationProgram, "FitWindows" }, OverTiles(m_Size), m_Fixed, warped, m_Statistics,
                      m_Size, m_Rule, m_Scratch, m_Correlations);
    m_Executor.Launch({ LocalCorrelationProgram, "GatherDerivative" }, OverTiles(m_Size), m_Fixed, warped, m_Scratch,
                      m_Size, m_Rule.rim, fused);
    return;
  }
  const Planes statistics{ HostData(m_Statistics), CountOf(m_Size) };
  const Planes derivatives{ HostData(m_Scratch), CountOf(m_Size) };
  if (m_Correlations)
  {
    SumWindows(
      m_Executor, m_Size, m_Rule.rim,
      FitPass<true>{ HostData(m_Fixed), HostData(warped), m_Rule, statistics, derivatives, HostData(m_Correlations) });
  }
  else
  {
    SumWindows(m_Executor, m_Size, m_Rule.rim,
               FitPass<false>{ HostData(m_Fixed), HostData(warped), m_Rule, statistics, derivatives, nullptr });
  }
  SumWindows(m_Executor, m_Size, m_Rule.rim, DerivativePass{ HostData(m_Fixed), HostData(warped), derivatives, fused });
}
} // namespace clreg
