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
const Buffer &
LinkGradient::ByControlPoint()
{
  if (m_Sum)
  {
    return m_Sum;
  }
  Buffer others;
  double weightOfOthers = 0;
  for (auto next = m_Similarities.begin() + 1; next != m_Similarities.end(); ++next)
  {
    const Buffer copy = m_Executor.Allocate(m_Warp.voxels);
    m_Executor.Copy(copy, 0, m_Warp.warped, m_Warp.voxels * sizeof(float));
    next->first->Differentiate(copy, false);
    if (others)
    {
      AddWeighted(m_Executor, copy, next->second, others, weightOfOthers, m_Warp.voxels);
    }
    weightOfOthers = others ? 1 : next->second;
    others = copy;
  }
  const auto [first, weight] = m_Similarities.front();
  first->Differentiate(m_Warp.warped, m_KeepsValue);
  if (others || weight != 1)
  {
    AddWeighted(m_Executor, m_Warp.warped, weight, others ? others : m_Warp.warped, weightOfOthers, m_Warp.voxels);
  }
  m_Sum = m_Transpose.Apply(m_Warp.warped, m_Warp.gradients, m_Warp.scratch);
  return m_Sum;
}
} // namespace clreg
