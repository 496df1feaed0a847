#pragma once

#include "Metric/PooledEdges.h"
#include "ShiftScoreMath.h"

namespace clreg
{
/** Groups of one image's cells, to be matched with another's under many shifts. */
class ShiftScores
{
public:
  /** The first shift is by `first` cells of `moving`, and there are `counts` along each axis. */
  ShiftScores(const PooledEdges & moving, const Index & first, Extent counts);

  /** Of these cells of `fixed`, which `map` takes to the moving image's points before any shift. */
  void
  AddGroup(const PooledEdges & fixed, const std::vector<std::size_t> & cells, const AffineMap & map);

  /** For each group and shift, in standard deviations of chance. Waits for the device. */
  std::vector<float>
  Scores(const Executor & executor) const;

private:
  const PooledEdges &   m_Moving;
  Index                 m_First;
  Extent                m_Counts;
  std::vector<EdgeCell> m_Cells;
  std::vector<Index>    m_Places; // Of each, among the moving cells under the first shift.
  std::vector<int>      m_Starts{ 0 };
};
} // namespace clreg
