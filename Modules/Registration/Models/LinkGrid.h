#ifndef clregLinkGrid_h
#define clregLinkGrid_h

#include "Compute/Volume.h"
#include "OptimizerMath.h"
#include "Transform/PackedChain.h"

namespace clreg
{
/** The control points of a link over a voxel grid. Three rows of zeros surround the free ones, so the link fades to the
 * identity before the end of a stock B-spline's valid region, and never tears there. */
struct LinkGrid
{
  SplineLayout            layout;
  std::array<GridAxis, 3> axes{}; ///< Of the free control points.
  ControlPointStep        step{}; ///< All but its `adam`.

  /** `smoothness` weighs the mean squared gradient of the control points against the metric's mean over the voxels. */
  LinkGrid(const Volume & grid, int dimension, const Vector & knotSpacing, double smoothness);
};
} // namespace clreg

#endif
