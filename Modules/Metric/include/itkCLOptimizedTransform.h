// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLOptimizedTransform_h
#define itkCLOptimizedTransform_h

#include "itkCLTransformChain.h"

#include <algorithm>

// What a v4 optimiser's parameters belong to.
namespace clreg
{
/** The part that a point goes through first, or null if that is not being optimised. */
template <typename T, unsigned int VDimension>
const itk::Transform<T, VDimension, VDimension> *
FirstOptimized(const itk::Transform<T, VDimension, VDimension> & transform)
{
  const auto * composite = dynamic_cast<const itk::CompositeTransform<T, VDimension> *>(&transform);
  if (composite == nullptr)
  {
    return &transform;
  }
  const auto count = composite->GetNumberOfTransforms();
  return count > 0 && composite->GetNthTransformToOptimize(count - 1) ? FirstOptimized(*composite->GetBackTransform())
                                                                      : nullptr;
}

/** Refuses a transform unless it is linear, or its first step has all its parameters and the rest are linear. */
template <typename T, unsigned int VDimension>
FlatTransform
FlattenForOptimizer(const itk::Transform<T, VDimension, VDimension> & transform)
{
  FlatTransform flat = Flatten(transform);
  const auto    isLinear = [](const auto & step) { return std::holds_alternative<AffineMap>(step); };
  if (!flat.refusal.empty() || std::all_of(flat.chain.begin(), flat.chain.end(), isLinear))
  {
    return flat;
  }
  const auto * first = FirstOptimized(transform);
  if (first == nullptr || first->IsLinear() || first->GetNumberOfParameters() != transform.GetNumberOfParameters() ||
      !std::all_of(flat.chain.begin() + 1, flat.chain.end(), isLinear))
  {
    flat.refusal = "a B-spline or field is not both the first transform that a point takes and the only one optimised";
  }
  return flat;
}

/** A composite's own time misses changes to its parts. */
template <typename T, unsigned int VDimension>
itk::ModifiedTimeType
LatestChangeTo(const itk::Transform<T, VDimension, VDimension> & transform)
{
  itk::ModifiedTimeType latest = transform.GetMTime();
  if (const auto * composite = dynamic_cast<const itk::CompositeTransform<T, VDimension> *>(&transform))
  {
    for (const auto & part : composite->GetTransformQueue())
    {
      latest = std::max(latest, LatestChangeTo(*part));
    }
  }
  return latest;
}
} // namespace clreg

#endif
