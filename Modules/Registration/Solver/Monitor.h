#pragma once

#include "Compute/Executor.h"
#include "clregRegistration.h"

#include <chrono>

namespace clreg
{
/** Tells the caller how a registration is going, and times its phases. */
class Monitor
{
public:
  Monitor(const Executor & executor, const RegistrationSettings & settings)
    : m_Executor(executor)
    , m_Settings(settings)
  {
  }

  /** While one exists, the work is a trial or a reverse fit: it counts as progress, but has no metric or phase. */
  class Aside
  {
  public:
    explicit Aside(Monitor & monitor, bool holds = true)
      : m_Monitor(monitor)
      , m_Count(holds ? 1 : 0)
    {
      m_Monitor.m_Asides += m_Count;
    }
    Aside(const Aside &) = delete;
    Aside &
    operator=(const Aside &) = delete;
    ~Aside() { m_Monitor.m_Asides -= m_Count; }

  private:
    Monitor & m_Monitor;
    int       m_Count;
  };

  void
  Expect(double work)
  {
    m_Expected += work;
  }

  bool
  IsAside() const
  {
    return m_Asides > 0;
  }

  /** At the end of the next iteration. */
  bool
  WantsMetric() const
  {
    return m_Asides == 0 && (m_Settings.onIteration || IsKept());
  }

  /** `metric` matters only if WantsMetric(). */
  void
  EndIteration(TransformKind stage, int shrink, Metric measure, double work, double metric);

  /** For the level that ends next. */
  void
  NoteCost(double cost)
  {
    m_Cost = cost;
  }

  /** Waits for the device. */
  void
  EndPhase(const std::string & name);

  void
  EndLevel(TransformKind model, int shrink)
  {
    EndPhase(NameOf(model) + (" 1/" + std::to_string(shrink)));
  }

  std::vector<StageTime>       times;
  std::vector<IterationReport> history;

private:
  using Clock = std::chrono::steady_clock;

  bool
  IsKept() const
  {
    return m_Settings.keepsHistory && m_InPhase % 5 == 0;
  }

  const Executor &             m_Executor;
  const RegistrationSettings & m_Settings;
  double                       m_Expected = 0;
  double                       m_Done = 0;
  double                       m_Reported = 0;
  std::optional<double>        m_Cost;
  int                          m_Iterations = 0;
  int                          m_InPhase = 0;
  int                          m_Asides = 0;
  Clock::time_point            m_PhaseStart = Clock::now();
};
} // namespace clreg
