#include "Metric/LocalCorrelation.h"

#include "LocalCorrelationProgram.h"
#include "Metric/GlobalMoments.h"

#include <algorithm>
#include <utility>

namespace clreg
{
namespace
{
constexpr int ItemRows = 2; // ROWS in LocalCorrelation.cl
constexpr int LongestRun = 48;
constexpr int BandRows = 32;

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

template <bool VFindsValues>
struct FitPass
{
  const float *   fixed;
  const float *   warped;
  CorrelationRule rule;
  Planes          statistics;
  Planes          results;

  CLREG_INLINE Triple
  Terms(std::ptrdiff_t n) const
  {
    return MovingTerms(fixed[n], warped[n]);
  }

  CLREG_INLINE void
  Finish(std::ptrdiff_t n, Triple sums) const
  {
    const WindowFit fit = FitWindow(sums, statistics.Load(n), rule);
    if constexpr (VFindsValues)
    {
      results.first[n] = WindowValue(fit.correlation, rule);
    }
    else
    {
      results.Store(n, fit.derivative);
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

template <int VRadius, typename TPass>
CLREG_VECTORIZED void
SumAlongZ(const TPass pass, Extent size, int y, int z, const Planes sums)
{
  constexpr int  window = 2 * VRadius + 1;
  std::ptrdiff_t rows[window];
  float          weights[window];
  bool           isWhole = true;
  for (int step = 0; step < window; ++step)
  {
    const int slice = std::clamp(z + step - VRadius, 0, size.z - 1);
    rows[step] = (std::ptrdiff_t{ slice } * size.y + std::clamp(y, 0, size.y - 1)) * size.x;
    weights[step] = slice == z + step - VRadius && y >= 0 && y < size.y ? 1 : 0;
    isWhole = isWhole && weights[step] > 0;
  }
  if (isWhole)
  {
    CLREG_SIMD
    for (std::ptrdiff_t x = 0; x < size.x; ++x)
    {
      Triple sum = pass.Terms(rows[0] + x);
      CLREG_UNROLL
      for (int step = 1; step < window; ++step)
      {
        sum = SumOfTriples(sum, pass.Terms(rows[step] + x));
      }
      sums.Store(x, sum);
    }
    return;
  }
  CLREG_SIMD
  for (std::ptrdiff_t x = 0; x < size.x; ++x)
  {
    Triple sum{};
    CLREG_UNROLL
    for (int step = 0; step < window; ++step)
    {
      const Triple terms = pass.Terms(rows[step] + x);
      sum = SumOfTriples(sum, { weights[step] * terms.p, weights[step] * terms.q, weights[step] * terms.r });
    }
    sums.Store(x, sum);
  }
}

// `ring` holds a window's rows in a circle, from row `oldest` on. Each plane of a row has zeros for a radius on both
// sides.
template <int VRadius, typename TPass>
CLREG_VECTORIZED void
FinishRow(const TPass pass, const float * ring, int oldest, const Planes alongY, int width, std::ptrdiff_t first)
{
  constexpr int        window = 2 * VRadius + 1;
  const std::ptrdiff_t rowFloats = 3 * alongY.step;
  const float *        rows[window];
  for (int step = 0; step < window; ++step)
  {
    rows[step] = ring + (oldest + step) % window * rowFloats;
  }
  CLREG_SIMD
  for (std::ptrdiff_t n = 0; n < rowFloats; ++n)
  {
    float sum = rows[0][n];
    CLREG_UNROLL
    for (int step = 1; step < window; ++step)
    {
      sum += rows[step][n];
    }
    alongY.first[n] = sum;
  }
  CLREG_SIMD
  for (std::ptrdiff_t x = 0; x < width; ++x)
  {
    Triple sums = alongY.Load(x);
    CLREG_UNROLL
    for (int step = 1; step < window; ++step)
    {
      sums = SumOfTriples(sums, alongY.Load(x + step));
    }
    pass.Finish(first + x, sums);
  }
}

// A task is a band of rows in one slice. The next task is the next slice, whose inputs are mostly in the cache.
template <int VRadius, typename TPass>
void
SumBands(const TPass & pass, Extent size, std::ptrdiff_t begin, std::ptrdiff_t end)
{
  constexpr int        window = 2 * VRadius + 1;
  const std::ptrdiff_t step = std::ptrdiff_t{ 8 } * DivideUp(size.x + 2 * VRadius, 8);
  std::vector<float>   ring(3 * step * window);
  std::vector<float>   alongY(3 * step);
  for (std::ptrdiff_t task = begin; task < end; ++task)
  {
    const auto z = static_cast<int>(task % size.z);
    const auto firstRow = static_cast<int>(task / size.z) * BandRows;
    for (int y = firstRow - 2 * VRadius; y < std::min(firstRow + BandRows, size.y); ++y)
    {
      SumAlongZ<VRadius>(pass, size, y + VRadius, z,
                         { &ring[3 * step * ((y + 2 * VRadius) % window) + VRadius], step });
      if (y >= firstRow)
      {
        FinishRow<VRadius>(pass, ring.data(), y % window, { alongY.data(), step }, size.x,
                           (std::ptrdiff_t{ z } * size.y + y) * size.x);
      }
    }
  }
}

template <typename TPass>
void
SumWindows(const Executor & executor, Extent size, int radius, const TPass & pass)
{
  const auto sum = radius == 1 ? SumBands<1, TPass> : SumBands<CLREG_WINDOW_RADIUS, TPass>;
  executor.ParallelFor(std::ptrdiff_t{ DivideUp(size.y, BandRows) } * size.z, 1,
                       [&](std::ptrdiff_t begin, std::ptrdiff_t end) { sum(pass, size, begin, end); });
}
} // namespace

LocalCorrelation::LocalCorrelation(
  const Executor & executor, Buffer fixed, Extent size, CorrelationRule rule, Buffer scratch)
  : m_Executor(executor)
  , m_Fixed(std::move(fixed))
  , m_Size(size)
  , m_Rule(rule)
  , m_Scratch(std::move(scratch))
{
  if (!executor.OnDevice())
  {
    m_Statistics = executor.Allocate(3 * CountOf(size));
    SumWindows(executor, size, rule.radius,
               FixedPass{ HostData(m_Fixed), rule.varianceFloor, { HostData(m_Statistics), CountOf(size) } });
  }
}

template <typename TLast>
void
LocalCorrelation::Launch(const char * kernel, const Buffer & warped, TLast last) const
{
  const int         run = m_Executor.RunLength(m_Size, LongestRun, 2);
  const std::string options = m_Size.x <= 2 * CLREG_WINDOW_RADIUS ? "-DIS_NARROW=1" : "-DIS_NARROW=0";
  m_Executor.Launch(
    { LocalCorrelationProgram, kernel, options },
    OverItems(m_Size.x, DivideUp(m_Size.y, ItemRows), DivideUp(m_Size.z, run)).EachReading(std::size_t{ 64 } * run),
    m_Fixed, warped, m_Size, run, m_Rule, m_Scratch, last);
}

const Buffer &
LocalCorrelation::WindowValues(const Buffer & warped) const
{
  if (m_Executor.OnDevice())
  {
    Launch("FitWindows", warped, 1);
    return m_Scratch;
  }
  SumWindows(m_Executor, m_Size, m_Rule.radius,
             FitPass<true>{ HostData(m_Fixed),
                            HostData(warped),
                            m_Rule,
                            { HostData(m_Statistics), CountOf(m_Size) },
                            { HostData(m_Scratch), 0 } });
  return m_Scratch;
}

double
LocalCorrelation::Value(const Buffer & warped)
{
  return MeanOfTerms(m_Executor, WindowValues(warped), m_Fixed, m_Size);
}

void
LocalCorrelation::Differentiate(const Buffer & warped)
{
  const Triple fused = std::exchange(m_Fused, {});
  if (m_Executor.OnDevice())
  {
    Launch("FitWindows", warped, 0);
    Launch("GatherDerivative", warped, fused);
    return;
  }
  const Planes statistics{ HostData(m_Statistics), CountOf(m_Size) };
  const Planes derivatives{ HostData(m_Scratch), CountOf(m_Size) };
  SumWindows(m_Executor, m_Size, m_Rule.radius,
             FitPass<false>{ HostData(m_Fixed), HostData(warped), m_Rule, statistics, derivatives });
  SumWindows(m_Executor, m_Size, m_Rule.radius,
             DerivativePass{ HostData(m_Fixed), HostData(warped), derivatives, fused });
}
} // namespace clreg
