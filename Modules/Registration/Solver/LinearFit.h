#pragma once

#include "Solver/Descent.h"
#include "Solver/Solver.h"

namespace clreg
{
/** One level of a linear stage, for all of a problem's maps at once. */
class LinearFit final : Objective
{
public:
  /** Queues every iteration. */
  LinearFit(const Problem & problem, const Level & level, const std::vector<AffineMap> & starts);

  /** Waits for the device. `fit` must still have the starts as its maps. */
  void
  ReadInto(Fit & fit) const;

private:
  void
  AddTerms(const Problem & problem, const Level & level);

  void
  Differentiate(bool keepsValue) override;

  void
  Step(const AdamStep & step) override;

  double
  Similarity() const override;

  // Poses act between frames centred on the images, so that rotating and shifting are nearly independent. Both have
  // the moving image's axes, so that a thin axis is a row and a column of the pose.
  AffineMap m_SourceToWorld;
  AffineMap m_TargetToWorld;

  Pair                                        m_Pair;
  TransformKind                               m_Model;
  int                                         m_Count;   // Of maps.
  Samples                                     m_Samples; // All images' lie in the same places.
  std::vector<Term>                           m_Terms;
  std::vector<std::unique_ptr<SampledMetric>> m_Metrics;
  std::vector<double>                         m_Weights; // As of the first iteration, so that the host waits only once.
  PoseStep                                    m_Step{};
  Buffer                                      m_Poses;
  Buffer                                      m_Maps; // From the samples to moving indices.
  Buffer                                      m_Gradient;
};
} // namespace clreg
