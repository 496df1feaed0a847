// Copyright The CLRegistration authors. Licensed under the Apache License, Version 2.0; see LICENSE.
// SPDX-License-Identifier: Apache-2.0

#ifndef itkCLResampleImageFilter_h
#define itkCLResampleImageFilter_h

#include "itkCLImageFilter.h"
#include "itkCLInterpolators.h"
#include "itkCLTransformChain.h"
#include "itkImageRegionIteratorWithIndex.h"
#include "itkNearestNeighborExtrapolateImageFunction.h"
#include "itkResampleImageFilter.h"

namespace itk
{
/** \class CLResampleImageFilter
 * \brief ResampleImageFilter on a GPU, or on vectorised CPU code.
 *
 * It handles scalar, vector and colour images of 1 to 3 dimensions; stock linear transforms, B-splines, displacement
 * fields and composites of them; nearest, linear, B-spline, windowed sinc and label interpolation; and the nearest
 * extrapolator. Anything else, a subclass of these included, goes to the superclass, and GetFallbackReason() says why.
 *
 * A B-spline interpolator's coefficients stay on the backend until the input is modified.
 *
 * Integer output is truncated, as by the superclass, unless RoundOutputOn().
 *
 * \ingroup GeometricTransform
 * \ingroup CLRegistration
 */
template <typename TInputImage,
          typename TOutputImage,
          typename TInterpolatorPrecisionType = double,
          typename TTransformPrecisionType = TInterpolatorPrecisionType>
class ITK_TEMPLATE_EXPORT CLResampleImageFilter
  : public CLImageFilter<
      ResampleImageFilter<TInputImage, TOutputImage, TInterpolatorPrecisionType, TTransformPrecisionType>>
{
public:
  itkCLClassMacro(CLResampleImageFilter);
  using Superclass =
    ResampleImageFilter<TInputImage, TOutputImage, TInterpolatorPrecisionType, TTransformPrecisionType>;

  /** Rounds scalar integer output to nearest, with ties to even. Off by default. */
  itkSetMacro(RoundOutput, bool);
  itkGetConstMacro(RoundOutput, bool);
  itkBooleanMacro(RoundOutput);

  void
  GenerateInputRequestedRegion() override
  {
    // The superclass would run a B-spline's prefilter here, and for some rotations leaves an earlier piece's region.
    auto * input = const_cast<TInputImage *>(this->GetInput());
    input->SetRequestedRegionToLargestPossibleRegion();
    if (this->DeviceInputBehind(input) == nullptr && !NeedsWholeInput())
    {
      Superclass::GenerateInputRequestedRegion();
    }
  }

protected:
  CLResampleImageFilter() = default;
  ~CLResampleImageFilter() override = default;

  std::string
  TryToGenerateData() override
  {
    std::string refusal = clreg::NotPlainImages;
    if constexpr (clreg::ArePlainImages<TInputImage, TOutputImage>)
    {
      refusal = TryToResample();
      if (refusal.empty())
      {
        return refusal;
      }
    }
    using Pixel = typename TOutputImage::PixelType;
    if (m_RoundOutput && !std::is_integral_v<Pixel> && std::is_integral_v<typename NumericTraits<Pixel>::ValueType>)
    {
      itkExceptionMacro(<< "RoundOutput works only for scalar pixels");
    }
    m_Coefficients = {};
    return refusal;
  }

  void
  DynamicThreadedGenerateData(const typename TOutputImage::RegionType & region) override
  {
    if constexpr (std::is_integral_v<typename TOutputImage::PixelType>)
    {
      if (m_RoundOutput)
      {
        ResampleRounded(region);
        return;
      }
    }
    Superclass::DynamicThreadedGenerateData(region);
  }

  void
  PrintSelf(std::ostream & os, Indent indent) const override
  {
    CLBackendSelector<Superclass>::PrintSelf(os, indent);
    os << indent << "RoundOutput: " << m_RoundOutput << '\n';
  }

private:
  std::optional<clreg::ResampleSettings>
  SettingsOfInterpolator() const
  {
    if constexpr (clreg::ArePlainImages<TInputImage, TOutputImage>)
    {
      if (this->GetInterpolator() != nullptr)
      {
        return clreg::SettingsOf(*this->GetInterpolator(), *this->GetInput());
      }
    }
    return std::nullopt;
  }

  bool
  NeedsWholeInput() const
  {
    const std::optional<clreg::ResampleSettings> settings = SettingsOfInterpolator();
    return settings && (this->GetExtrapolator() != nullptr || settings->interpolation == clreg::Interpolation::Label ||
                        std::string(this->GetInterpolator()->GetNameOfClass()) == "BSplineInterpolateImageFunction");
  }

  // Returns why not.
  std::string
  TryToResample()
  {
    using Extrapolator = NearestNeighborExtrapolateImageFunction<TInputImage, TInterpolatorPrecisionType>;
    const clreg::FlatTransform             flat = clreg::Flatten(*this->GetTransform());
    std::optional<clreg::ResampleSettings> settings = SettingsOfInterpolator();
    const auto *                           extrapolator = this->GetExtrapolator();
    if (!flat.refusal.empty())
    {
      return flat.refusal;
    }
    if (!settings)
    {
      return clreg::RefusalOfUnknown(*this->GetInterpolator());
    }
    if (extrapolator != nullptr && typeid(*extrapolator) != typeid(Extrapolator))
    {
      return "the extrapolator is not the stock nearest one";
    }
    const clreg::ImageView input = this->InputView(this->GetInput());
    std::string            refusal = clreg::RefusalOfImages(
                 input, *this->GetOutput(), clreg::UsesTaps(settings->interpolation) ? clreg::MostFilteredVoxels : SIZE_MAX);
    if (refusal.empty())
    {
      settings->extrapolates = extrapolator != nullptr;
      Resample(input, flat, *settings);
    }
    return refusal;
  }

  void
  Resample(const clreg::ImageView & input, const clreg::FlatTransform & flat, clreg::ResampleSettings settings)
  {
    settings.rounds = m_RoundOutput;
    settings.longestWholeAxis =
      std::max(clreg::LongestAxisOf(*this->GetInput()), clreg::LongestAxisOf(*this->GetOutput()));

    // No two objects ever have the same time.
    const DataObject *                    device = this->DeviceInputBehind(this->GetInput());
    const std::array<ModifiedTimeType, 3> madeFrom{ (device != nullptr ? device : this->GetInput())->GetMTime(),
                                                    this->GetInterpolator()->GetMTime(),
                                                    static_cast<ModifiedTimeType>(settings.splineOrder) };
    if (std::exchange(m_CoefficientsMadeFrom, madeFrom) != madeFrom)
    {
      m_Coefficients = {};
    }
    const clreg::OutputView     output = this->PrepareOutput();
    const clreg::ResampleExtras extras{ DefaultComponents(input.components), &m_Coefficients,
                                        clreg::PinnedToStock(flat, *this->GetTransform(), *this->GetOutput(), output) };
    if (output.components != input.components)
    {
      itkExceptionMacro(<< "the input's pixels have " << input.components << " components, and the output's "
                        << output.components);
    }
    this->RunOperation([&](const clreg::Execution & execution)
                       { return clreg::Resample(execution, input, flat.chain, output, settings, extras); });
  }

  // A variable-length default that was never set means zeros.
  std::vector<clreg::PixelValue>
  DefaultComponents(int count) const
  {
    std::vector<clreg::PixelValue> components = clreg::ComponentsOfPixel(this->GetDefaultPixelValue());
    if (!components.empty() && static_cast<int>(components.size()) != count)
    {
      itkExceptionMacro(<< "the default pixel has " << components.size() << " components, and the input's pixels "
                        << count);
    }
    components.resize(count);
    return components;
  }

  // The superclass can only truncate.
  void
  ResampleRounded(const typename TOutputImage::RegionType & region)
  {
    using Pixel = typename TOutputImage::PixelType;
    const auto * interpolator = this->GetInterpolator();
    const auto * extrapolator = this->GetExtrapolator();
    for (ImageRegionIteratorWithIndex<TOutputImage> pixel(this->GetOutput(), region); !pixel.IsAtEnd(); ++pixel)
    {
      Point<TTransformPrecisionType, TOutputImage::ImageDimension> point;
      this->GetOutput()->TransformIndexToPhysicalPoint(pixel.GetIndex(), point);
      ContinuousIndex<TInterpolatorPrecisionType, TInputImage::ImageDimension> index;
      static_cast<void>(
        this->GetInput()->TransformPhysicalPointToContinuousIndex(this->GetTransform()->TransformPoint(point), index));
      if (interpolator->IsInsideBuffer(index))
      {
        pixel.Set(clreg::Saturate<Pixel>(std::rint(interpolator->EvaluateAtContinuousIndex(index))));
      }
      else
      {
        pixel.Set(extrapolator ? clreg::Saturate<Pixel>(std::rint(extrapolator->EvaluateAtContinuousIndex(index)))
                               : this->GetDefaultPixelValue());
      }
    }
  }

  bool                            m_RoundOutput = false;
  clreg::SplineCoefficients       m_Coefficients;
  std::array<ModifiedTimeType, 3> m_CoefficientsMadeFrom{};
};
} // namespace itk

#endif
