// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLSmoothingRecursiveGaussianImageFilter_h
#define itkCLSmoothingRecursiveGaussianImageFilter_h

#include "clregGaussians.h"
#include "itkCLImageFilter.h"
#include "itkSmoothingRecursiveGaussianImageFilter.h"

namespace itk
{
/** \class CLSmoothingRecursiveGaussianImageFilter
 * \brief SmoothingRecursiveGaussianImageFilter on a GPU, or on vectorised CPU code.
 *
 * It handles scalar, vector and colour images of 2 or 3 dimensions. It never runs in place, and integer output
 * saturates where the superclass's would wrap.
 *
 * \ingroup ImageEnhancement
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TOutputImage = TInputImage>
class ITK_TEMPLATE_EXPORT CLSmoothingRecursiveGaussianImageFilter
  : public CLImageFilter<SmoothingRecursiveGaussianImageFilter<TInputImage, TOutputImage>>
{
public:
  itkCLClassMacro(CLSmoothingRecursiveGaussianImageFilter);
  using Superclass = SmoothingRecursiveGaussianImageFilter<TInputImage, TOutputImage>;

protected:
  CLSmoothingRecursiveGaussianImageFilter() = default;
  ~CLSmoothingRecursiveGaussianImageFilter() override = default;

  std::string
  TryToGenerateData() override
  {
    if constexpr (clreg::ArePlainImages<TInputImage, TOutputImage>)
    {
      clreg::Vector sigmas{};
      for (unsigned int axis = 0; axis < TInputImage::ImageDimension; ++axis)
      {
        sigmas[axis] = this->GetSigmaArray()[axis] / this->GetInput()->GetSpacing()[axis];
        if (!(sigmas[axis] > 0 && std::isfinite(sigmas[axis])) ||
            this->GetInput()->GetLargestPossibleRegion().GetSize(axis) < 4)
        {
          return "a sigma is not positive, or an axis has fewer than 4 voxels";
        }
      }
      return this->TryOperation(clreg::MostFilteredVoxels,
                                [&](const auto & execution, const auto & input, const auto & output)
                                { return clreg::SmoothRecursively(execution, input, output, sigmas); });
    }
    else
    {
      return clreg::NotPlainImages;
    }
  }
};
} // namespace itk

#endif
