// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLGrayscaleDilateImageFilter_h
#define itkCLGrayscaleDilateImageFilter_h

#include "itkCLMorphologyImageFilter.h"
#include "itkGrayscaleDilateImageFilter.h"

namespace itk
{
/** \class CLGrayscaleDilateImageFilter
 * \brief GrayscaleDilateImageFilter on a GPU, or on vectorised CPU code; see CLMorphologyImageFilter.
 *
 * \ingroup MathematicalMorphologyImageFilters
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TOutputImage, typename TKernel>
class ITK_TEMPLATE_EXPORT CLGrayscaleDilateImageFilter
  : public CLMorphologyImageFilter<GrayscaleDilateImageFilter<TInputImage, TOutputImage, TKernel>, false>
{
public:
  itkCLClassMacro(CLGrayscaleDilateImageFilter);
  using Superclass = GrayscaleDilateImageFilter<TInputImage, TOutputImage, TKernel>;

protected:
  CLGrayscaleDilateImageFilter() = default;
  ~CLGrayscaleDilateImageFilter() override = default;
};
} // namespace itk

#endif
