// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLWholeImageFilter_h
#define itkCLWholeImageFilter_h

#include "itkCLImageFilter.h"
#include "itkImageToImageFilter.h"

namespace itk
{
/** \class CLWholeImageFilter
 * \brief The base of filters with no stock class, which need the whole of each input and make the whole of each output.
 *
 * The inputs may lie anywhere.
 *
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TOutputImage>
class ITK_TEMPLATE_EXPORT CLWholeImageFilter : public CLImageFilter<ImageToImageFilter<TInputImage, TOutputImage>>
{
protected:
  void
  VerifyInputInformation() const override
  {
    this->DescribeDeviceInputs();
  }

  void
  GenerateInputRequestedRegion() override
  {
    this->ProcessObject::GenerateInputRequestedRegion(); // NOLINT(bugprone-parent-virtual-call)
  }

  void
  GenerateOutputRequestedRegion(DataObject * /*output*/) override
  {
    this->RequestWholeOutputs();
  }
};
} // namespace itk

#endif
