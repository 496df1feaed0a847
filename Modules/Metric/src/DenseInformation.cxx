#include "Metric/DenseInformation.h"

#include "Compute/Volume.h"
#include "MutualInformationProgram.h"

#include <algorithm>
#include <array>
#include <mutex>

namespace clreg
{
namespace
{
constexpr int MostCounted = 500000;

CLREG_VECTORIZED void
LookUpDerivatives(
  const float * fixed, const float * derivatives, int bins, float samples, std::ptrdiff_t count, float * warped)
{
  CLREG_SIMD
  for (std::ptrdiff_t n = 0; n < count; ++n)
  {
    warped[n] = VoxelDerivative(derivatives, bins, samples, fixed[n], warped[n]);
  }
}
} // namespace

DenseInformation::DenseInformation(const Executor & executor, Buffer fixed, Extent size, int bins)
  : m_Executor(executor)
  , m_Fixed(std::move(fixed))
  , m_Count(static_cast<int>(CountOf(size)))
  , m_Step(static_cast<int>(ScatteredStep(size, MostCounted)))
  , m_Histogram(executor, 1, bins)
{
}

void
DenseInformation::Evaluate(const Buffer & warped)
{
  const int counted = DivideUp(m_Count, m_Step);
  const int bins = m_Histogram.bins;
  m_Histogram.Restart(m_Executor);
  if (m_Executor.OnDevice())
  {
    m_Executor.Launch({ MutualInformationProgram, "CountVoxels" },
                      OverGroups(DivideUp(counted, CLREG_SAMPLES_PER_BLOCK)), m_Fixed, warped, counted, m_Step, bins,
                      m_Histogram.counts, m_Histogram.next);
    m_Histogram.Evaluate(m_Executor);
    return;
  }
  const float * fixed = HostData(m_Fixed);
  std::mutex    mutex;
  const auto    countRange = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    std::array<Unsigned, JointHistograms::Cells> own{};
    for (std::ptrdiff_t n = begin * m_Step; n < end * m_Step; n += m_Step)
    {
      if (fixed[n] >= 0)
      {
        const JointBin bin = JointBinOf(fixed[n], HostData(warped)[n], bins);
        own[bin.cell] += CLREG_SAMPLE_WEIGHT - bin.upperWeight;
        own[bin.cell + 1] += bin.upperWeight;
      }
    }
    auto *                 counts = HostData<Unsigned>(m_Histogram.counts);
    const std::scoped_lock lock(mutex);
    std::transform(own.begin(), own.end(), counts, counts, std::plus());
  };
  m_Executor.ParallelFor(counted, 16384, countRange);
  m_Histogram.Evaluate(m_Executor);
}

void
DenseInformation::Differentiate(const Buffer & warped)
{
  Evaluate(warped);
  const int bins = m_Histogram.bins;
  if (m_Executor.OnDevice())
  {
    m_Executor.Launch({ MutualInformationProgram, "LookUpDerivatives" }, OverItems(m_Count), m_Fixed, warped, m_Count,
                      bins, m_Histogram.derivatives, m_Histogram.results);
    return;
  }
  const float samples = HostData<Information>(m_Histogram.results)->samples;
  const auto  lookUp = [&](std::ptrdiff_t begin, std::ptrdiff_t end)
  {
    LookUpDerivatives(HostData(m_Fixed) + begin, HostData(m_Histogram.derivatives), bins, samples, end - begin,
                      HostData(warped) + begin);
  };
  m_Executor.ParallelFor(m_Count, 16384, lookUp);
}
} // namespace clreg
