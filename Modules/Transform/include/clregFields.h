// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef clregFields_h
#define clregFields_h

#include "clregBackend.h"
#include "clregSplineFaces.h"

// Fields and determinants are floats or doubles. A field has a component for each dimension, in world units.
namespace clreg
{
struct FieldSettings
{
  bool inverts = false;

  /** Where the view is a piece of a larger image, this gives every piece the same precision. */
  std::int64_t longestWholeAxis = 0;
  PinnedVoxels pinned{};
};

struct FieldReport
{
  BackendReport backend;
  std::size_t   unreached = 0; ///< Voxels of an inverse that no point maps to. They hold the nearest estimate.
};

/** Fills `field` with how far the chain, or its inverse, moves each voxel. */
FieldReport
ChainToField(const Execution &     execution,
             const Chain &         chain,
             const OutputView &    field,
             const FieldSettings & settings);

/** The farthest that the chain moves any voxel of a grid, whose pixels are not read. */
BackendReport
LargestMove(const Execution & execution, const Chain & chain, const ImageView & grid, double & distance);

struct JacobianSettings
{
  AffineMap toSpace;        ///< Takes derivatives along the voxel axes to derivatives along the axes of the vectors.
  double    edgeWeight = 1; ///< Of the one-sided difference at the field's edges. Stock ITK has 0.5.
};

/** Right for any direction. */
inline JacobianSettings
PhysicalJacobian(const AffineMap & indexToWorld)
{
  return { indexToWorld.Inverse().Transposed(), 1 };
}

/** By central differences. The field must hold the output's region. */
BackendReport
JacobianDeterminant(const Execution &        execution,
                    const ImageView &        field,
                    const OutputView &       output,
                    const JacobianSettings & settings);

/** The same for a chain, in physical space. The output is a piece of a grid of that size, which has two voxels or more
 * along each axis.
 */
void
JacobianOfChain(Execution execution, Chain chain, const OutputView & output, const Index & size, int dimension);
} // namespace clreg

#endif
