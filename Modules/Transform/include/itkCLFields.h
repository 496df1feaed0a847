// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLFields_h
#define itkCLFields_h

#include "clregChain.h"
#include "itkCLImageViews.h"
#include "itkVectorLinearInterpolateImageFunction.h"

// What the drop-ins that read displacement fields ask of them.
namespace clreg
{
inline constexpr const char * NotRealFields = "the fields are not of floats or doubles, in the same 1 to 3 dimensions";

/** Why the core cannot read the field's buffer. Empty if it can. */
template <typename TField>
std::string
RefusalOfField(const TField & field)
{
  const ImageView view = ViewOf(field);
  return view.components != static_cast<int>(TField::ImageDimension)
           ? "the field's vectors do not have one component for each dimension"
           : RefusalOfImages(view, field, MostChainKnots / 2);
}

template <typename TField, typename TCoordinate>
std::string
RefusalOfInterpolator(const itk::VectorInterpolateImageFunction<TField, TCoordinate> * interpolator)
{
  return interpolator != nullptr &&
             typeid(*interpolator) == typeid(itk::VectorLinearInterpolateImageFunction<TField, TCoordinate>)
           ? ""
           : "the field's interpolator is not the stock linear one";
}

/** Whether `test(axis, index, indexInOther)` holds on every axis at each corner of a view's buffer. */
template <typename TTest>
bool
HoldsAtCorners(const ImageView & grid, const ImageView & other, const TTest & test)
{
  const AffineMap toOther = other.BufferToWorld().Inverse() * grid.BufferToWorld();
  for (unsigned int corner = 0; corner < 8; ++corner)
  {
    const auto along = [&](unsigned int axis)
    { return static_cast<double>((corner >> axis & 1U) * (grid.region.size[axis] - 1)); };
    const Vector at{ along(0), along(1), along(2) };
    for (int axis = 0; axis < 3; ++axis)
    {
      if (!test(axis, at[axis], toOther(at)[axis]))
      {
        return false;
      }
    }
  }
  return true;
}

/** Whether the image holds the whole of the grid, and nothing else, under the same indices. */
template <unsigned int VDimension>
bool
FillsGrid(const itk::ImageBase<VDimension> & image, const itk::ImageBase<VDimension> & grid)
{
  constexpr double rounding = 1e-4;
  return image.GetBufferedRegion() == grid.GetLargestPossibleRegion() &&
         image.GetLargestPossibleRegion() == grid.GetLargestPossibleRegion() &&
         HoldsAtCorners(GridOf(image), WholeGridOf(grid),
                        [=](int, double own, double other) { return std::abs(own - other) < rounding; });
}

template <unsigned int VDimension>
Index
FirstIndexOf(const itk::ImageBase<VDimension> & grid)
{
  Index first{};
  std::copy_n(grid.GetLargestPossibleRegion().GetIndex().begin(), VDimension, first.begin());
  return first;
}
} // namespace clreg

#endif
