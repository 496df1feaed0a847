#include "Monitor.h"

namespace clreg
{
void
Monitor::EndIteration(const char * stage, int shrink, double cost, const std::function<double()> & metric)
{
  ++m_Iterations;
  m_Done += cost;
  if (WantsMetric())
  {
    m_Settings.onIteration({ stage, shrink, m_Iterations, metric() });
  }
  if (m_Settings.onProgress && m_Done - m_Reported >= 0.01 * m_Expected)
  {
    m_Reported = m_Done;
    m_Settings.onProgress(m_Done / m_Expected);
  }
}

void
Monitor::EndStage(const std::string & name)
{
  m_Executor.Finish();
  const Clock::time_point now = Clock::now();
  m_Stages.push_back({ name, std::chrono::duration<double>(now - m_StageStart).count() });
  m_StageStart = now;
}
} // namespace clreg
