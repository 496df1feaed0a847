#pragma once

#include "Transform/PointBlock.h"

namespace clreg
{
/** Evaluates a B-spline whose axes are the voxel grid's, a row of voxels at a time, on one CPU thread. It keeps four
 * rows of control points that are already reduced over z and expanded along x, so a voxel costs four taps instead
 * of 64. */
template <typename Real>
class SplineRows
{
public:
  /** Rows hold the voxels from `firstX` on. */
  SplineRows(const ChainLink<Real> & link, const Real * controlPoints, int firstX, int width);

  void
  MoveTo(int y, int z);

  /** The displacements, in voxels, of `moves.count` voxels from the row's `first`. */
  void
  Evaluate(int first, PointBlock<Real> & moves) const;

private:
  ChainLink<Real>                    m_Link;
  const Real *                       m_ControlPoints;
  int                                m_Width;
  std::vector<Support<Real>>         m_AlongX;
  Support<Real>                      m_AlongY{};
  std::vector<Real>                  m_Reduced;
  std::vector<Real>                  m_Expanded; // Control point row n is in slot n % 4, as three planes.
  std::array<std::pair<int, int>, 4> m_Held;
};
} // namespace clreg
