#ifndef itkCLResampleImageFilter_h
#define itkCLResampleImageFilter_h

#include "clregResample.h"
#include "itkCLBackend.h"
#include "itkCLImageViews.h"
#include "itkCLTransformChain.h"
#include "itkImageRegionIteratorWithIndex.h"
#include "itkNearestNeighborInterpolateImageFunction.h"
#include "itkResampleImageFilter.h"

namespace itk
{
/** \class CLResampleImageFilter
 * \brief ResampleImageFilter on a GPU, or on vectorised CPU code.
 *
 * It handles scalar 2-D and 3-D images, nearest and linear interpolation, and stock linear transforms, cubic B-splines
 * and composites of them. Anything else, a subclass of these included, goes to the superclass, and
 * GetFallbackReason() says why.
 *
 * Integer output is truncated, as by the superclass, unless RoundOutputOn().
 *
 * \ingroup CLRegistration
 */
template <typename TInputImage,
          typename TOutputImage,
          typename TInterpolatorPrecisionType = double,
          typename TTransformPrecisionType = TInterpolatorPrecisionType>
class ITK_TEMPLATE_EXPORT CLResampleImageFilter
  : public CLBackendSelector<
      ResampleImageFilter<TInputImage, TOutputImage, TInterpolatorPrecisionType, TTransformPrecisionType>>
{
public:
  ITK_DISALLOW_COPY_AND_MOVE(CLResampleImageFilter);

  using Self = CLResampleImageFilter;
  using Superclass =
    ResampleImageFilter<TInputImage, TOutputImage, TInterpolatorPrecisionType, TTransformPrecisionType>;
  using Pointer = SmartPointer<Self>;
  using ConstPointer = SmartPointer<const Self>;

  itkNewMacro(Self);

  const char *
  GetNameOfClass() const override
  {
    return "CLResampleImageFilter";
  }

  /** Rounds scalar integer output to nearest, with ties to even. Off by default. */
  itkSetMacro(RoundOutput, bool);
  itkGetConstMacro(RoundOutput, bool);
  itkBooleanMacro(RoundOutput);

protected:
  CLResampleImageFilter() = default;
  ~CLResampleImageFilter() override = default;

  void
  GenerateData() override
  {
    std::string refusal = "the images are not both scalar and both 2-D or 3-D";
    if constexpr (clreg::IsSupportedImage<TInputImage> && clreg::IsSupportedImage<TOutputImage> &&
                  TInputImage::ImageDimension == TOutputImage::ImageDimension)
    {
      const clreg::FlatTransform flat = clreg::Flatten(*this->GetTransform());
      refusal = flat.refusal.empty() ? RefusalOfSettings() : flat.refusal;
      if (refusal.empty())
      {
        Resample(flat.chain);
        return;
      }
    }
    using Pixel = typename TOutputImage::PixelType;
    if (m_RoundOutput && !std::is_integral_v<Pixel> && std::is_integral_v<typename NumericTraits<Pixel>::ValueType>)
    {
      itkExceptionMacro(<< "RoundOutput works only for scalar pixels");
    }
    Superclass::GenerateData();
    this->ReportStockFallback(refusal);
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
  template <template <typename, typename> class TInterpolator>
  bool
  Uses() const
  {
    const auto & interpolator = *this->GetInterpolator();
    return typeid(interpolator) == typeid(TInterpolator<TInputImage, TInterpolatorPrecisionType>);
  }

  std::string
  RefusalOfSettings() const
  {
    if (!Uses<LinearInterpolateImageFunction>() && !Uses<NearestNeighborInterpolateImageFunction>())
    {
      return std::string("this ") + this->GetInterpolator()->GetNameOfClass() +
             " is not the stock linear or nearest one";
    }
    if (this->GetExtrapolator() != nullptr)
    {
      return "an extrapolator is set";
    }
    const bool isEmpty = this->GetInput()->GetBufferedRegion().GetNumberOfPixels() == 0 ||
                         this->GetOutput()->GetRequestedRegion().GetNumberOfPixels() == 0;
    return isEmpty ? "a region is empty" : "";
  }

  void
  Resample(const clreg::Chain & chain)
  {
    this->AllocateOutputs();
    clreg::ResampleSettings settings;
    settings.interpolation =
      Uses<LinearInterpolateImageFunction>() ? clreg::Interpolation::Linear : clreg::Interpolation::Nearest;
    settings.rounds = m_RoundOutput;
    settings.outside = clreg::PixelValue::Of(this->GetDefaultPixelValue());
    for (const auto & size : { this->GetInput()->GetLargestPossibleRegion().GetSize(),
                               this->GetOutput()->GetLargestPossibleRegion().GetSize() })
    {
      settings.longestWholeAxis =
        std::max<std::int64_t>(settings.longestWholeAxis, *std::max_element(size.begin(), size.end()));
    }
    this->RunOperation(
      [&](const clreg::Execution & execution)
      {
        return clreg::Resample(execution, clreg::ViewOf(*this->GetInput()), chain, clreg::ViewOf(*this->GetOutput()),
                               settings);
      });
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

  bool m_RoundOutput = false;
};
} // namespace itk

#endif
