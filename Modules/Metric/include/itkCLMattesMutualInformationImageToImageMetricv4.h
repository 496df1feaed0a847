// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLMattesMutualInformationImageToImageMetricv4_h
#define itkCLMattesMutualInformationImageToImageMetricv4_h

#include "itkCLImageMetric.h"
#include "itkMattesMutualInformationImageToImageMetricv4.h"

namespace itk
{
/** \class CLMattesMutualInformationImageToImageMetricv4
 * \brief MattesMutualInformationImageToImageMetricv4 on a GPU, or on vectorised CPU code.
 *
 * CLImageMetric says what it handles. GetJointPDF() is filled, but GetJointPDFDerivatives() is not.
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
class ITK_TEMPLATE_EXPORT CLMattesMutualInformationImageToImageMetricv4
  : public CLImageMetric<MattesMutualInformationImageToImageMetricv4<TFixedImage,
                                                                     TMovingImage,
                                                                     TVirtualImage,
                                                                     TInternalComputationValueType,
                                                                     TMetricTraits>>
{
public:
  itkCLClassMacro(CLMattesMutualInformationImageToImageMetricv4);
  using Superclass = MattesMutualInformationImageToImageMetricv4<TFixedImage,
                                                                 TMovingImage,
                                                                 TVirtualImage,
                                                                 TInternalComputationValueType,
                                                                 TMetricTraits>;

protected:
  CLMattesMutualInformationImageToImageMetricv4()
    : CLImageMetric<Superclass>(clreg::MetricKind::Mattes)
  {
  }

  ~CLMattesMutualInformationImageToImageMetricv4() override = default;

  std::string
  DescribeBins(clreg::MetricSetup & setup) const override
  {
    const SizeValueType bins = this->GetNumberOfHistogramBins();
    const auto          isUsable = [](double size) { return size > 0 && std::isfinite(size); };
    if (bins > clreg::MostMetricBins || !isUsable(this->m_FixedImageBinSize) || !isUsable(this->m_MovingImageBinSize))
    {
      return "an image is constant or not finite, or there are more than " + std::to_string(clreg::MostMetricBins) +
             " bins";
    }
    setup.bins = static_cast<int>(bins);
    setup.lowest = this->m_MovingImageTrueMin;
    setup.highest = this->m_MovingImageTrueMax;
    return {};
  }

  double
  FixedTermOf(const typename Superclass::FixedImagePixelType & value) const override
  {
    return static_cast<double>(this->ComputeSingleFixedImageParzenWindowIndex(value));
  }

  void
  TakeResult(const clreg::MetricResult & result) const override
  {
    if (!result.value)
    {
      itkExceptionMacro(
        << "no sample lies inside both images and their masks; start from a transform under which they overlap");
    }
    const SizeValueType bins = this->GetNumberOfHistogramBins();
    const auto          pdf = Superclass::JointPDFType::New();
    pdf->SetRegions(Size<2>{ { bins, bins } });
    pdf->SetOrigin(std::array<double, 2>{ this->m_FixedImageTrueMin, this->m_MovingImageTrueMin }.data());
    pdf->SetSpacing(std::array<double, 2>{ this->m_FixedImageBinSize, this->m_MovingImageBinSize }.data());
    pdf->Allocate();
    std::copy(result.jointPdf.begin(), result.jointPdf.end(), pdf->GetBufferPointer());
    const_cast<Self *>(this)->m_ThreaderJointPDF = { pdf };
  }
};
} // namespace itk

#endif
