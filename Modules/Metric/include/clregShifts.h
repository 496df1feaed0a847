// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregShifts_h
#define clregShifts_h

#include "clregBackend.h"
#include "clregChain.h"

// How far points move when the parameters of a chain's first step change. Its other steps are linear.
namespace clreg
{
/** Changing one of a B-spline's parameters by `change` moves some point farthest. This is the least of those distances
 * above `negligible`, or 0. */
double
SmallestKnotShift(const Chain & chain, const std::vector<Vector> & points, double change, double negligible);

/** The farthest that adding `step` to a B-spline's or a field's parameters moves any voxel of a grid. */
BackendReport
LargestShift(const Execution &           execution,
             const Chain &               chain,
             const std::vector<double> & step,
             const ImageView &           grid,
             double &                    distance);
} // namespace clreg

#endif
