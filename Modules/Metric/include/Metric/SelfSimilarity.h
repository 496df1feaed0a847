#pragma once

#include "Metric/VoxelMetric.h"

namespace clreg
{
/** The metric of SelfSimilarityMath.h. */
class SelfSimilarity : public VoxelMetric
{
public:
  SelfSimilarity(const Executor & executor, Buffer fixed, Extent size);

  void
  Differentiate(const Buffer & warped) override;

  double
  Value(const Buffer & warped) override;

private:
  template <int VPass>
  void
  Run(const Buffer & input, const Buffer & extra, const Buffer & output) const;

  /** Leaves each voxel's term in the last of m_Planes. */
  void
  Compare(const Buffer & warped) const;

  /** From m_Planes to m_Blurred. */
  void
  Blur() const;

  const Executor & m_Executor;
  Buffer           m_Fixed;
  Extent           m_Size;
  Buffer           m_Described;
  Buffer           m_Planes;
  Buffer           m_Blurred;
};
} // namespace clreg
