// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregSplineFaces_h
#define clregSplineFaces_h

#include "clregChain.h"

namespace clreg
{
/** The faces of the valid regions of a chain's B-splines. A displacement drops to zero there, so rounding decides what
 * becomes of a point on one. Our kernels count it as inside; a drop-in must ask stock ITK. */
class SplineFaces
{
public:
  explicit SplineFaces(const Chain & chain);

  /** Whether the chain's linear steps take the point to a face, within a float's rounding. */
  bool
  Hold(const Vector & point) const;

  /** One on an edge comes once for each of its faces. */
  std::vector<Index>
  VoxelsOf(const Region & region, const AffineMap & indexToWorld) const;

private:
  /** Four numbers each: the distance of a point from the face, in units of that rounding. */
  std::vector<std::array<double, 4>> m_Planes;
};

/** Voxels, with the points that they map to in place of where the chain takes them. */
struct PinnedVoxels
{
  std::vector<Index>  voxels;
  std::vector<Vector> targets;
};
} // namespace clreg

#endif
