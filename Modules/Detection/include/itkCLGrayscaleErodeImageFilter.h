// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLGrayscaleErodeImageFilter_h
#define itkCLGrayscaleErodeImageFilter_h

#include "itkCLMorphologyImageFilter.h"
#include "itkGrayscaleErodeImageFilter.h"

namespace itk
{
/** \class CLGrayscaleErodeImageFilter
 * \brief GrayscaleErodeImageFilter on a GPU, or on vectorised CPU code; see CLMorphologyImageFilter.
 *
 * \ingroup MathematicalMorphologyImageFilters
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TOutputImage, typename TKernel>
class ITK_TEMPLATE_EXPORT CLGrayscaleErodeImageFilter
  : public CLMorphologyImageFilter<GrayscaleErodeImageFilter<TInputImage, TOutputImage, TKernel>, true>
{
public:
  itkCLClassMacro(CLGrayscaleErodeImageFilter);
  using Superclass = GrayscaleErodeImageFilter<TInputImage, TOutputImage, TKernel>;

protected:
  CLGrayscaleErodeImageFilter() = default;
  ~CLGrayscaleErodeImageFilter() override = default;
};
} // namespace itk

#endif
