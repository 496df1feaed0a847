// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLCorrelationImageToImageMetricv4_h
#define itkCLCorrelationImageToImageMetricv4_h

#include "itkCLImageMetric.h"
#include "itkCorrelationImageToImageMetricv4.h"

namespace itk
{
/** \class CLCorrelationImageToImageMetricv4
 * \brief CorrelationImageToImageMetricv4 on a GPU, or on vectorised CPU code.
 *
 * CLImageMetric says what it handles. For a displacement field, which the superclass does not support, it gives each
 * voxel its own derivative.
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
class ITK_TEMPLATE_EXPORT CLCorrelationImageToImageMetricv4
  : public CLImageMetric<CorrelationImageToImageMetricv4<TFixedImage,
                                                         TMovingImage,
                                                         TVirtualImage,
                                                         TInternalComputationValueType,
                                                         TMetricTraits>>
{
public:
  itkCLClassMacro(CLCorrelationImageToImageMetricv4);
  using Superclass = CorrelationImageToImageMetricv4<TFixedImage,
                                                     TMovingImage,
                                                     TVirtualImage,
                                                     TInternalComputationValueType,
                                                     TMetricTraits>;

protected:
  CLCorrelationImageToImageMetricv4()
    : CLImageMetric<Superclass>(clreg::MetricKind::Correlation)
  {
  }

  ~CLCorrelationImageToImageMetricv4() override = default;
};
} // namespace itk

#endif
