// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLTransformChain_h
#define itkCLTransformChain_h

#include "clregSplineFaces.h"
#include "itkCompositeTransform.h"

#include <functional>
#include <string>

namespace clreg
{
struct FlatTransform
{
  Chain       chain;
  std::string refusal; ///< Why `chain` cannot stand for the transform. Empty if it can.

  /** Whether stock ITK has a point inside the B-spline that the chain starts with, if that is its only one. */
  std::function<bool(const Vector &)> isInsideSpline{};
};

/** Knows stock classes only: a subclass may map points in any way. The chain shares the transform's coefficients.
 * For 1 to 3 dimensions, in float and double. */
template <typename TParameter, unsigned int VDimension>
FlatTransform
Flatten(const itk::Transform<TParameter, VDimension, VDimension> & transform);

/** The voxels of a region that lie on a B-spline's faces, where stock ITK's rounding may leave them out of it, with the
 * points that ITK takes them to. */
template <typename TTransform, typename TImage>
PinnedVoxels
PinnedToStock(const FlatTransform & flat, const TTransform & transform, const TImage & grid, const OutputView & view)
{
  PinnedVoxels pinned;
  for (const Index & voxel : SplineFaces(flat.chain).VoxelsOf(view.region, view.indexToWorld))
  {
    typename TImage::IndexType index = grid.GetLargestPossibleRegion().GetIndex();
    std::transform(index.begin(), index.end(), voxel.begin(), index.begin(), std::plus());
    typename TTransform::InputPointType point;
    grid.TransformIndexToPhysicalPoint(index, point);
    Vector place{};
    std::copy(point.begin(), point.end(), place.begin());
    if (!flat.isInsideSpline || !flat.isInsideSpline(place))
    {
      point = transform.TransformPoint(point);
      pinned.voxels.push_back(voxel);
      std::copy(point.begin(), point.end(), pinned.targets.emplace_back().begin());
    }
  }
  return pinned;
}

/** Replaces the composite's contents by stock transforms. For 2 and 3 dimensions. */
template <unsigned int VDimension>
void
AssignChain(const Chain & chain, itk::CompositeTransform<double, VDimension> & composite, int threads);
} // namespace clreg

#endif
