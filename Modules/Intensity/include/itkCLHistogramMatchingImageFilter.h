// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLHistogramMatchingImageFilter_h
#define itkCLHistogramMatchingImageFilter_h

#include "itkCLImageFilter.h"
#include "itkCLMatchPlan.h"
#include "itkHistogramMatchingImageFilter.h"

namespace itk
{
/** \class CLHistogramMatchingImageFilter
 * \brief HistogramMatchingImageFilter on a GPU, or on vectorised CPU code.
 *
 * It handles scalar images of 1 to 3 dimensions, with a measurement type that holds every pixel. Non-finite pixels
 * count in no histogram, and stay as they are.
 *
 * \ingroup IntensityImageFilters
 * \ingroup CLRegistration
 */
template <typename TInputImage, typename TOutputImage, typename THistogramMeasurement = typename TInputImage::PixelType>
class ITK_TEMPLATE_EXPORT CLHistogramMatchingImageFilter
  : public CLImageFilter<HistogramMatchingImageFilter<TInputImage, TOutputImage, THistogramMeasurement>>
{
public:
  itkCLClassMacro(CLHistogramMatchingImageFilter);
  using Superclass = HistogramMatchingImageFilter<TInputImage, TOutputImage, THistogramMeasurement>;

  void
  SetReferenceDeviceInput(const CLDeviceImage<TInputImage> * image)
  {
    this->ConnectDeviceInput("ReferenceImage", image);
  }

protected:
  CLHistogramMatchingImageFilter() = default;
  ~CLHistogramMatchingImageFilter() override = default;

  std::string
  TryToGenerateData() override
  {
    constexpr bool measuresExactly = std::is_same_v<THistogramMeasurement, Pixel> ||
                                     std::is_same_v<THistogramMeasurement, double> ||
                                     (std::is_same_v<THistogramMeasurement, float> && sizeof(Pixel) <= 2);
    if constexpr (clreg::ArePlainImages<TInputImage, TOutputImage> && measuresExactly)
    {
      std::optional<clreg::ImageView> reference;
      if (this->GetGenerateReferenceHistogramFromImage())
      {
        reference = this->InputView(this->GetReferenceImage());
      }
      if (reference && reference->region.Count() > clreg::MostFilteredVoxels)
      {
        return "the reference is too large";
      }
      const clreg::MatchSteps steps{ [this](const clreg::Census & source, const clreg::Census * other)
                                     { return Plan(source, other); },
                                     [this](const clreg::Census & output)
                                     { Fill(*this->GetModifiableOutputHistogram(), output); } };
      return this->TryOperation(clreg::MostFilteredVoxels,
                                [&](const auto & execution, const auto & input, const auto & output)
                                { return clreg::MatchIntensities(execution, input, reference, output, steps); });
    }
    else
    {
      return "the images have more than 3 dimensions, or the measurement type does not hold every pixel";
    }
  }

private:
  using Pixel = typename TInputImage::PixelType;
  using Histogram = typename Superclass::HistogramType;

  double
  Fill(Histogram & histogram, const clreg::Census & census) const
  {
    return clreg::FillForMatching<Pixel>(histogram, census, this->GetNumberOfHistogramLevels(),
                                         this->GetThresholdAtMeanIntensity());
  }

  std::vector<clreg::Segment>
  Plan(const clreg::Census & source, const clreg::Census * reference)
  {
    double referenceThreshold = 0;
    if (reference != nullptr)
    {
      const auto histogram = Histogram::New();
      referenceThreshold = Fill(*histogram, *reference);
      this->SetReferenceHistogram(histogram);
    }
    else
    {
      referenceThreshold =
        static_cast<double>(static_cast<Pixel>(this->GetReferenceHistogram()->GetMins().at(0).at(0)));
    }
    const double      sourceThreshold = Fill(*this->GetModifiableSourceHistogram(), source);
    const std::size_t points = this->GetNumberOfMatchPoints();
    return clreg::SegmentsBetween(clreg::MatchKnotsOf(*this->GetModifiableSourceHistogram(), sourceThreshold, points),
                                  clreg::MatchKnotsOf(*this->GetReferenceHistogram(), referenceThreshold, points));
  }
};
} // namespace itk

#endif
