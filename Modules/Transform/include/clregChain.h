// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregChain_h
#define clregChain_h

#include "clregImageView.h"

#include <memory>
#include <variant>
#include <vector>

namespace clreg
{
/** A B-spline displacement, zero wherever a point lacks any of its order + 1 control points on an axis. */
struct Spline
{
  AffineMap                     knotToWorld;
  Index                         size{};       ///< One control point along the axes that a 1-D or 2-D spline lacks.
  std::shared_ptr<const double> coefficients; ///< In world units, one plane for each dimension, as ITK keeps them.
  int                           order = 3;    ///< From 1 to 3.

  int
  Dimension() const
  {
    return size[1] == 1 ? 1 : size[2] == 1 ? 2 : 3;
  }
  std::size_t
  KnotCount() const
  {
    return Region{ {}, size }.Count();
  }
};

/** Displacements that are linear between voxels, constant for half a voxel past the edge ones, and zero beyond. */
struct DisplacementField
{
  ImageView                   vectors; ///< Floats or doubles in world units, with a component for each dimension.
  std::shared_ptr<const void> owner;
};

/** Steps in the order that a point takes them. Affine steps must be invertible. */
using Chain = std::vector<std::variant<AffineMap, Spline, DisplacementField>>;

/** Of all the splines and fields together. A field's voxel counts as a control point. */
std::size_t
KnotCountOf(const Chain & chain);

/** The product of the affine steps. */
AffineMap
LinearPartOf(const Chain & chain);

/** With its control points counted in floats, a chain stays within 32-bit offsets. */
inline constexpr std::size_t MostChainKnots = std::size_t{ 1 } << 28U;
} // namespace clreg

#endif
