#include "Metric/GlobalMoments.h"

#include "MomentsProgram.h"
#include "Transform/PointBlock.h"

#include <numeric>

namespace clreg
{
namespace
{
CLREG_VECTORIZED void
SumBlock(const float * fixed, const float * warped, int count, float * partial)
{
  float sums[CLREG_MOMENTS][BlockSize] = {};
  for (int first = 0; first < count; first += BlockSize)
  {
    const int lanes = std::min(BlockSize, count - first);
    for (int n = 0; n < lanes; ++n)
    {
      CLREG_UNROLL
      for (int moment = 0; moment < CLREG_MOMENTS; ++moment)
      {
        sums[moment][n] += MomentTerm(moment, fixed[first + n], warped[first + n]);
      }
    }
  }
  for (int moment = 0; moment < CLREG_MOMENTS; ++moment)
  {
    partial[moment] = std::accumulate(sums[moment], sums[moment] + BlockSize, 0.0F);
  }
}

CLREG_VECTORIZED void
ApplyDerivative(const Triple derivative, const float * fixed, std::ptrdiff_t count, float * warped)
{
  CLREG_SIMD
  for (std::ptrdiff_t n = 0; n < count; ++n)
  {
    warped[n] = CorrelationDerivative(derivative, fixed[n], warped[n]);
  }
}
} // namespace

GlobalMoments::GlobalMoments(const Executor & executor, Buffer fixed, int count, MomentRule rule)
  : m_Executor(executor)
  , m_Fixed(std::move(fixed))
  , m_Count(count)
  , m_Blocks(DivideUp(count, CLREG_MOMENT_BLOCK))
  , m_Rule(rule)
  , m_Partials(executor.Allocate(std::ptrdiff_t{ CLREG_MOMENTS } * m_Blocks))
  , m_Fit(executor.Allocate<MomentFit>(1))
{
}

void
GlobalMoments::FindMoments(const Buffer & warped) const
{
  if (m_Executor.OnDevice())
  {
    m_Executor.Launch({ MomentsProgram, "SumBlocks" }, OverGroups(m_Blocks), m_Fixed, warped, m_Count, m_Partials);
    m_Executor.Launch({ MomentsProgram, "FitBlocks" }, OverGroups(1), m_Partials, m_Blocks, m_Rule, m_Fit);
    return;
  }
  const auto sumBlocks = OneByOne(
    [&](std::ptrdiff_t block)
    {
      const auto first = static_cast<int>(block * CLREG_MOMENT_BLOCK);
      SumBlock(HostData(m_Fixed) + first, HostData(warped) + first, std::min(CLREG_MOMENT_BLOCK, m_Count - first),
               HostData(m_Partials) + CLREG_MOMENTS * block);
    });
  m_Executor.ParallelFor(m_Blocks, 4, sumBlocks);
  std::array<double, CLREG_MOMENTS> totals{};
  for (int n = 0; n < CLREG_MOMENTS * m_Blocks; ++n)
  {
    totals[n % CLREG_MOMENTS] += HostData(m_Partials)[n];
  }
  std::array<float, CLREG_MOMENTS> sums{};
  std::copy(totals.begin(), totals.end(), sums.begin());
  *HostData<MomentFit>(m_Fit) = FitMoments(m_Rule, sums.data());
}

void
GlobalMoments::Differentiate(const Buffer & warped)
{
  FindMoments(warped);
  if (m_Executor.OnDevice())
  {
    m_Executor.Launch({ MomentsProgram, "ApplyFit" }, OverItems(m_Count), m_Fixed, warped, m_Count, m_Fit);
    return;
  }
  const MomentFit fit = Fit();
  const auto      applyFit = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  { ApplyDerivative(fit.derivative, HostData(m_Fixed) + begin, end - begin, HostData(warped) + begin); };
  m_Executor.ParallelFor(m_Count, std::ptrdiff_t{ 4 } * CLREG_MOMENT_BLOCK, applyFit);
}

double
MeanOfTerms(const Executor & executor, const Buffer & terms, const Buffer & fixed, Extent size)
{
  return GlobalMoments(executor, fixed, static_cast<int>(CountOf(size)), { CLREG_MEAN, 0, 0 }).Value(terms);
}
} // namespace clreg
