#ifndef clregLinkGrid_h
#define clregLinkGrid_h

#include "OptimizerMath.h"
#include "PackedChain.h"
#include "Volume.h"

namespace clreg
{
/** The knots of a link over a voxel grid. Three rows of zeros surround the free ones, so the link fades to the identity
 * before the end of a stock B-spline's valid region, and never tears there. */
struct LinkGrid
{
  SplineLayout            layout;
  std::array<KnotAxis, 3> axes{}; ///< Of the free knots.
  KnotStep                step{}; ///< All but its `adam`.

  /** `smoothness` weighs the mean squared slope of the knots against the metric's mean over the voxels. */
  LinkGrid(const Volume & grid, int dimension, const Vector & knotSpacing, double smoothness);
};
} // namespace clreg

#endif
