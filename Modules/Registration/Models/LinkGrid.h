#pragma once

#include "Compute/Volume.h"
#include "OptimizerMath.h"
#include "Transform/PackedChain.h"

#include <optional>

namespace clreg
{
/** The control points of a link over a voxel grid. Three rows of zeros surround the free ones, so the link fades to the
 * identity before the end of a stock B-spline's valid region, and never tears there. */
struct LinkGrid
{
  SplineLayout            layout;
  std::array<GridAxis, 3> axes{}; ///< Of the free control points.
  ControlGrid             points{};
  ControlGrid             knots{};     ///< Its free points are those that lie in the image.
  AffineMap               knotToWorld; ///< From those.
  Extent                  voxels{};
  double                  voxelsPerPoint = 0; ///< For the penalties, which are means.
  double                  voxelsPerKnot = 0;

  LinkGrid(const Volume & grid, int dimension, const Vector & gridSpacing);

  /** For the optimiser, which fills in `adam`. */
  ControlPointStep
  Step(std::optional<int> onlyAxis = {}) const;
};

/** On the CPU's threads. `visit` gets a row's first float in a gradient, and that control point. */
void
ForEachFreeRow(const Executor & executor, ControlGrid grid, const std::function<void(int, Extent)> & visit);
} // namespace clreg
