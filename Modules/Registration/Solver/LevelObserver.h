#pragma once

#include "Registration/Descent.h"
#include "Solver/Monitor.h"
#include "Terms/Terms.h"

namespace clreg
{
/** Tells the monitor of a level's iterations. */
class LevelObserver final : public Observer
{
public:
  /** `workEach` is the samples or voxels of an iteration. If this descent `endsLevel`, its last cost is reported. */
  LevelObserver(Monitor & monitor, const Stage & stage, const Level & level, double workEach, bool endsLevel)
    : m_Monitor(monitor)
    , m_Model(stage.model)
    , m_Shrink(level.shrink)
    , m_Metric(MetricOf(TermsOn(stage, level)))
    , m_WorkEach(workEach)
    , m_EndsLevel(endsLevel)
  {
  }

  Wanted
  Wants(bool isLast) const override
  {
    return isLast && m_EndsLevel && !m_Monitor.IsAside() ? Wanted::Cost
           : m_Monitor.WantsMetric()                     ? Wanted::Similarity
                                                         : Wanted::Nothing;
  }

  void
  EndIteration(Wanted wanted, const CostValues & values) const override
  {
    if (wanted == Wanted::Cost)
    {
      m_Monitor.NoteCost(values.cost);
    }
    m_Monitor.EndIteration(m_Model, m_Shrink, m_Metric, m_WorkEach, values.similarity);
  }

private:
  Monitor &     m_Monitor;
  TransformKind m_Model;
  int           m_Shrink;
  Metric        m_Metric;
  double        m_WorkEach;
  bool          m_EndsLevel;
};

/** Adds the terms' gradients, after reading what is wanted of their values. */
inline CostValues
DifferentiateTerms(const std::vector<BoundTerm> & terms, Wanted wanted)
{
  CostValues values;
  for (std::size_t n = 0; n < terms.size() && (wanted == Wanted::Cost || (wanted == Wanted::Similarity && n == 0)); ++n)
  {
    const double value = terms[n].value();
    values = { n == 0 ? value : values.similarity, values.cost - terms[n].weight * value };
  }
  for (const BoundTerm & term : terms)
  {
    term.addGradient();
  }
  return values;
}
} // namespace clreg
