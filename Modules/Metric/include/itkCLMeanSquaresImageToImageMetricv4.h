// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLMeanSquaresImageToImageMetricv4_h
#define itkCLMeanSquaresImageToImageMetricv4_h

#include "itkCLImageMetric.h"
#include "itkMeanSquaresImageToImageMetricv4.h"

namespace itk
{
/** \class CLMeanSquaresImageToImageMetricv4
 * \brief MeanSquaresImageToImageMetricv4 on a GPU, or on vectorised CPU code.
 *
 * CLImageMetric says what it handles.
 *
 * \ingroup RegistrationMetrics
 * \ingroup CLRegistration
 */
template <typename TFixedImage,
          typename TMovingImage,
          typename TVirtualImage = TFixedImage,
          typename TInternalComputationValueType = double,
          typename TMetricTraits =
            DefaultImageToImageMetricTraitsv4<TFixedImage, TMovingImage, TVirtualImage, TInternalComputationValueType>>
class ITK_TEMPLATE_EXPORT CLMeanSquaresImageToImageMetricv4
  : public CLImageMetric<MeanSquaresImageToImageMetricv4<TFixedImage,
                                                         TMovingImage,
                                                         TVirtualImage,
                                                         TInternalComputationValueType,
                                                         TMetricTraits>>
{
public:
  itkCLClassMacro(CLMeanSquaresImageToImageMetricv4);
  using Superclass = MeanSquaresImageToImageMetricv4<TFixedImage,
                                                     TMovingImage,
                                                     TVirtualImage,
                                                     TInternalComputationValueType,
                                                     TMetricTraits>;

protected:
  CLMeanSquaresImageToImageMetricv4()
    : CLImageMetric<Superclass>(clreg::MetricKind::MeanSquares)
  {
  }

  ~CLMeanSquaresImageToImageMetricv4() override = default;
};
} // namespace itk

#endif
