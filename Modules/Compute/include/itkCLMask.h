// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLMask_h
#define itkCLMask_h

#include "clregMask.h"
#include "itkCLImageViews.h"

namespace clreg
{
/** Throws unless `other` is null or matches `image` voxel for voxel. Neither needs pixels yet. */
template <unsigned int VDimension>
void
VerifySameGrid(const itk::ImageBase<VDimension> & image, const itk::ImageBase<VDimension> * other, const char * name)
{
  if (other != nullptr)
  {
    WithITKErrors([&] { CheckSameGrid(WholeGridOf(image), WholeGridOf(*other), name); });
  }
}

template <unsigned int VDimension>
Mask
ViewOfMask(const itk::ImageBase<VDimension> * mask)
{
  const Mask view = ViewOfAnyScalar(mask);
  if (mask != nullptr && !view)
  {
    itkGenericExceptionMacro(<< "a mask must be an itk::Image of scalars");
  }
  return view;
}
} // namespace clreg

#endif
