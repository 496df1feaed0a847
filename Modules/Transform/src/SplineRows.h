#ifndef clregSplineRows_h
#define clregSplineRows_h

#include "PointBlock.h"

namespace clreg
{
/** Evaluates a B-spline whose axes are the voxel grid's, a row of voxels at a time, on one CPU thread. It keeps four
 * rows of knots that are already reduced over z and expanded along x, so a voxel costs four taps instead of 64. */
template <typename Real>
class SplineRows
{
public:
  /** Rows hold the voxels from `firstX` on. */
  SplineRows(const ChainStage<Real> & stage, const Real * knots, int firstX, int width);

  void
  MoveTo(int y, int z);

  /** The displacements, in voxels, of `moves.count` voxels from the row's `first`. */
  void
  Evaluate(int first, PointBlock<Real> & moves) const;

private:
  ChainStage<Real>                   m_Stage;
  const Real *                       m_Knots;
  int                                m_Width;
  std::vector<KnotSupport<Real>>     m_AlongX;
  KnotSupport<Real>                  m_AlongY{};
  std::vector<Real>                  m_Reduced;
  std::vector<Real>                  m_Expanded; // Knot row n is in slot n % 4, as three planes.
  std::array<std::pair<int, int>, 4> m_Held;
};
} // namespace clreg

#endif
