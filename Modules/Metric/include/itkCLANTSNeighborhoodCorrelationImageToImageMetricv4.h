// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLANTSNeighborhoodCorrelationImageToImageMetricv4_h
#define itkCLANTSNeighborhoodCorrelationImageToImageMetricv4_h

#include "itkANTSNeighborhoodCorrelationImageToImageMetricv4.h"
#include "itkCLImageMetric.h"

namespace itk
{
/** \class CLANTSNeighborhoodCorrelationImageToImageMetricv4
 * \brief ANTSNeighborhoodCorrelationImageToImageMetricv4 on a GPU, or on vectorised CPU code.
 *
 * CLImageMetric says what it handles. Radii may be up to 32. A sampled point stands for its nearest voxel, as in the
 * stock class, and one whose voxel is beyond the virtual domain but inside the fixed image goes to that class.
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
class ITK_TEMPLATE_EXPORT CLANTSNeighborhoodCorrelationImageToImageMetricv4
  : public CLImageMetric<ANTSNeighborhoodCorrelationImageToImageMetricv4<TFixedImage,
                                                                         TMovingImage,
                                                                         TVirtualImage,
                                                                         TInternalComputationValueType,
                                                                         TMetricTraits>>
{
public:
  itkCLClassMacro(CLANTSNeighborhoodCorrelationImageToImageMetricv4);
  using Superclass = ANTSNeighborhoodCorrelationImageToImageMetricv4<TFixedImage,
                                                                     TMovingImage,
                                                                     TVirtualImage,
                                                                     TInternalComputationValueType,
                                                                     TMetricTraits>;

protected:
  CLANTSNeighborhoodCorrelationImageToImageMetricv4()
    : CLImageMetric<Superclass>(clreg::MetricKind::NeighborhoodCorrelation)
  {
  }

  ~CLANTSNeighborhoodCorrelationImageToImageMetricv4() override = default;

  std::string
  DescribeWindows(clreg::MetricSetup & setup) const override
  {
    const TVirtualImage & domain = *this->GetVirtualImage();
    setup.repeats.resize(setup.isDense ? 0 : setup.domain.region.Count());
    for (std::size_t n = 0; n < setup.sampleCount && !setup.isDense; ++n)
    {
      typename Superclass::VirtualPointType point;
      typename Superclass::VirtualIndexType index;
      point.CastFrom(this->m_VirtualSampledPointSet->GetPoint(n));
      if (domain.TransformPhysicalPointToIndex(point, index))
      {
        ++setup.repeats[domain.ComputeOffset(index)];
        continue;
      }
      domain.TransformIndexToPhysicalPoint(index, point);
      typename Superclass::FixedImagePointType mapped;
      typename Superclass::FixedImagePixelType value{};
      if (this->TransformAndEvaluateFixedPoint(point, mapped, value))
      {
        return "a sampled point lies in the fixed image but beyond the virtual domain";
      }
    }
    setup.isDense = true;
    setup.sampleCount = setup.domain.region.Count();
    return clreg::DescribeRadius<Superclass>(*this, setup.windows);
  }
};
} // namespace itk

#endif
