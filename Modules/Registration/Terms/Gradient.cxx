#include "Terms/Gradient.h"

#include "GradientProgram.h"

#include <algorithm>

namespace clreg
{
void
AddWeighted(const Executor & executor, const Buffer & sum, double kept, const Buffer & addend, double weight, int count)
{
  const auto a = static_cast<float>(kept);
  const auto b = static_cast<float>(weight);
  if (executor.OnDevice())
  {
    executor.Launch({ GradientProgram, "AddWeighted" }, OverItems(count), sum, a, addend, b, count);
    return;
  }
  executor.ParallelFor(count, 16384,
                       [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                       {
                         std::transform(HostData(sum) + begin, HostData(sum) + end, HostData(addend) + begin,
                                        HostData(sum) + begin, [=](float x, float y) { return a * x + b * y; });
                       });
}

bool
LinkGradient::Fuse(const Vector & derivative)
{
  const auto share = [&](int n) { return static_cast<float>(derivative[n] / m_Similarities.front().second); };
  return !m_Similarities.empty() && m_Similarities.front().first->Fuse({ share(0), share(1), share(2) });
}

// A metric replaces the warped values by its derivatives, so all but the first work on copies.
void
LinkGradient::DifferentiateSimilarities() const
{
  Buffer others;
  double weightOfOthers = 0;
  for (auto next = m_Similarities.begin() + 1; next != m_Similarities.end(); ++next)
  {
    const Buffer copy = m_Executor.Allocate(warp.voxels);
    m_Executor.Copy(copy, 0, warp.warped, warp.voxels * sizeof(float));
    next->first->Differentiate(copy);
    if (others)
    {
      AddWeighted(m_Executor, copy, next->second, others, weightOfOthers, warp.voxels);
    }
    weightOfOthers = others ? 1 : next->second;
    others = copy;
  }
  const auto [first, weight] = m_Similarities.front();
  first->Differentiate(warp.warped);
  if (others || weight != 1)
  {
    AddWeighted(m_Executor, warp.warped, weight, others ? others : warp.warped, weightOfOthers, warp.voxels);
  }
}

const Buffer &
LinkGradient::ByControlPoint()
{
  if (!m_Sum)
  {
    DifferentiateSimilarities();
    m_Sum = m_Transpose.Apply(warp.warped, warp.gradients, warp.scratch);
  }
  return m_Sum;
}

const Buffer &
LinkGradient::ForStep()
{
  if (m_Sum || !m_Executor.OnDevice())
  {
    return ByControlPoint();
  }
  DifferentiateSimilarities();
  deferred.gather = m_Transpose.BeginOnDevice(warp.warped, warp.gradients, warp.scratch);
  return deferred.gather.gradient;
}

void
MapGradient::Add(SampledMetric & metric, double weight)
{
  metric.Evaluate(maps);
  m_Metrics.emplace_back(&metric, weight);
}

const Buffer &
MapGradient::ByEntry(int blocks)
{
  while (m_Metrics.size() > 1 && m_Scales.size() < m_Metrics.size())
  {
    m_Scales.push_back(m_Metrics[m_Scales.size()].first->GradientScale());
  }
  const auto     weightOf = [this](std::size_t n) { return m_Metrics[n].second / m_Scales[n]; };
  const Buffer & sum = m_Metrics[0].first->Gradient();
  for (std::size_t n = 1; n < m_Metrics.size(); ++n)
  {
    AddWeighted(m_Executor, sum, n == 1 ? weightOf(0) : 1, m_Metrics[n].first->Gradient(), weightOf(n),
                12 * count * blocks);
  }
  return sum;
}
} // namespace clreg
