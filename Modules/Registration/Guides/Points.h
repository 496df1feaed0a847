#pragma once

#include "Models/LinkGrid.h"
#include "clregPlan.h"

// Work on lists of points, which the host does for both backends.
namespace clreg
{
using Points = std::vector<Vector>;

inline Vector
Difference(const Vector & a, const Vector & b)
{
  return { a[0] - b[0], a[1] - b[1], a[2] - b[2] };
}

inline double
DistanceBetween(const Vector & a, const Vector & b)
{
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/** Waits for the device. */
Points
PointsThrough(const Executor & executor, PackedChain chain, Points points);

/** The translation, rigid map or similarity that best takes `from` to `to`, in the least squares. Of several, the one
 * that turns least. `weights` may be empty. */
AffineMap
MapBetween(
  const Points & from, const Points & to, const std::vector<double> & weights, TransformKind kind, int dimension);

/** Calls `visit(at, weight)` for each free control point that moves the point. */
void
ForEachControlPointOf(const LinkGrid & grid, const Vector & inKnots, const std::function<void(Extent, double)> & visit);
} // namespace clreg
