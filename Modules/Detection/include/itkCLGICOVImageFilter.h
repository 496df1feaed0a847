// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLGICOVImageFilter_h
#define itkCLGICOVImageFilter_h

#include "itkCLGICOVSettings.h"
#include "itkCLWholeImageFilter.h"

namespace itk
{
/** \class CLGICOVImageFilter
 * \brief Scores each pixel as the centre of a round object, by the gradient inverse coefficient of variation.
 *
 * On circles, or spheres in 3-D, the score is the mean of the gradient's outward component over its deviation. The
 * output has the score of largest magnitude, which is negative for bright objects. Flat regions score 0.
 *
 * \ingroup ImageFeatureExtraction
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TOutputImage = Image<float, TInputImage::ImageDimension>>
class ITK_TEMPLATE_EXPORT CLGICOVImageFilter : public CLGICOVSettings<CLWholeImageFilter<TInputImage, TOutputImage>>
{
public:
  static_assert(clreg::IsSupportedImage<TInputImage> &&
                std::is_same_v<TOutputImage, Image<float, TInputImage::ImageDimension>>);

  itkCLClassMacro(CLGICOVImageFilter);
  using Superclass = CLGICOVSettings<CLWholeImageFilter<TInputImage, TOutputImage>>;

  /** Output 1: the radius that gave each score, in physical units, or 0 where the score is. */
  TOutputImage *
  GetRadiusOutput()
  {
    return this->GetOutput(1);
  }

protected:
  CLGICOVImageFilter() { this->SetNthOutput(1, TOutputImage::New()); }
  ~CLGICOVImageFilter() override = default;

  std::string
  TryToGenerateData() override
  {
    this->RunOperation(
      [this](const clreg::Execution & execution)
      {
        return clreg::ScoreRoundness(execution, this->InputView(this->GetInput()), this->PrepareOutput(0),
                                     this->PrepareOutput(1), this->GICOVSettings());
      });
    return {};
  }
};
} // namespace itk

#endif
