#include "Solver/Monitor.h"

#include <algorithm>
#include <utility>

namespace clreg
{
void
Monitor::EndIteration(TransformKind stage, int shrink, Metric measure, double work, double metric)
{
  if (WantsMetric())
  {
    const IterationReport report{ NameOf(stage), shrink, m_Iterations + 1, metric, measure };
    if (IsKept())
    {
      history.push_back(report);
    }
    if (m_Settings.onIteration)
    {
      m_Settings.onIteration(report);
    }
  }
  m_Iterations += m_Asides == 0 ? 1 : 0;
  m_InPhase += m_Asides == 0 ? 1 : 0;
  m_Done += work;
  if (m_Settings.onProgress && m_Done - m_Reported >= 0.01 * m_Expected)
  {
    m_Reported = m_Done;
    m_Settings.onProgress(std::min(m_Done / m_Expected, 1.0));
  }
}

void
Monitor::EndPhase(const std::string & name)
{
  if (m_Asides > 0)
  {
    return;
  }
  m_Executor.Finish();
  const Clock::time_point now = Clock::now();
  times.push_back(
    { name, std::chrono::duration<double>(now - m_PhaseStart).count(), m_InPhase, std::exchange(m_Cost, {}) });
  m_PhaseStart = now;
  m_InPhase = 0;
}
} // namespace clreg
