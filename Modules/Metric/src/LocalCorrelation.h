#ifndef clregLocalCorrelation_h
#define clregLocalCorrelation_h

#include "Executor.h"

namespace clreg
{
/** The metric of CorrelationMath.h. Its large buffers are the caller's, who can share them between levels. */
class LocalCorrelation
{
public:
  /** Fills `statistics`, three planes, with what depends on `fixed` alone. */
  LocalCorrelation(const Executor & executor, Buffer fixed, Extent size, float varianceFloor, Buffer statistics);

  /** Replaces each warped value by the metric's derivative with respect to it. `scratch` has three planes.
   * `correlations`, if there, gets each window's term of the metric. */
  void
  Differentiate(const Buffer & warped, const Buffer & scratch, const Buffer & correlations = {}) const;

private:
  const Executor & m_Executor;
  Buffer           m_Fixed;
  Extent           m_Size;
  float            m_VarianceFloor;
  Buffer           m_Statistics;
};
} // namespace clreg

#endif
