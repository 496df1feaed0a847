#include "Tolerances.h"
#include "itkCLResampleImageFilter.h"
#include "itkRGBPixel.h"
#include "itkTestTransforms.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
template <typename TImage, typename TPrecision>
using InterpolatorPointer = typename itk::InterpolateImageFunction<TImage, TPrecision>::Pointer;

template <typename TImage,
          unsigned int VRadius,
          template <unsigned int, typename, typename>
          class TWindow,
          typename TEdges = itk::ZeroFluxNeumannBoundaryCondition<TImage>>
using Sinc = itk::WindowedSincInterpolateImageFunction<TImage, VRadius, TWindow<VRadius, double, double>, TEdges>;

// Kinds 0 to 5 are B-splines of that order.
constexpr int Nearest = 6;
constexpr int Linear = 7;
constexpr int Label = 8;
constexpr int InterpolatorKindCount = 10;

template <typename TImage, typename TPrecision = double>
InterpolatorPointer<TImage, TPrecision>
InterpolatorOfKind(int kind)
{
  if (kind == Nearest)
  {
    return itk::NearestNeighborInterpolateImageFunction<TImage, TPrecision>::New();
  }
  if constexpr (HasScalarPixels<TImage> && std::is_same_v<TPrecision, double>)
  {
    if (kind <= 5)
    {
      const auto spline = itk::BSplineInterpolateImageFunction<TImage>::New();
      spline->SetSplineOrder(kind);
      return spline;
    }
    if (kind == Label)
    {
      const auto label = itk::LabelImageGaussianInterpolateImageFunction<TImage>::New();
      label->SetAlpha(2.5);
      return label;
    }
    if (kind != Linear)
    {
      return Sinc<TImage, 3, itk::Function::HammingWindowFunction>::New();
    }
  }
  return itk::LinearInterpolateImageFunction<TImage, TPrecision>::New();
}

class ResampleProperty : public BackendTest
{
protected:
  static constexpr double Range = 200;

  template <typename TImage>
  typename TImage::Pointer
  AnyImage(unsigned int components = 1)
  {
    constexpr unsigned int dimension = TImage::ImageDimension;
    const Extent           size{ Between(7, dimension == 3 ? 20 : 64), dimension > 1 ? Between(7, 18) : 1,
                       dimension > 2 ? Between(7, 10) : 1 };
    auto image = NoiseOn<TImage>(random, size, ObliqueGrid(random, dimension, size), 20, 20 + Range, components);
    StartAt(*image, { Between(0, 5), Between(-5, 5), Between(0, 9) });
    return image;
  }

  template <typename TImage, typename TPrecision = double>
  void
  ExpectStockResult(const itk::SmartPointer<TImage> &                                                  image,
                    const itk::ImageBase<TImage::ImageDimension> *                                     grid,
                    const itk::Transform<TPrecision, TImage::ImageDimension, TImage::ImageDimension> * transform,
                    const InterpolatorPointer<TImage, TPrecision> &                                    interpolator,
                    bool extrapolates = false)
  {
    using Filter = itk::CLResampleImageFilter<TImage, TImage, TPrecision>;
    using Component = ComponentTypeOf<TImage>;
    using Traits = itk::DefaultConvertPixelTraits<typename TImage::PixelType>;
    typename TImage::PixelType outside = image->GetPixel(image->GetBufferedRegion().GetIndex());
    const auto                 resample = [&](typename Filter::Superclass & filter)
    {
      filter.SetInput(image);
      filter.SetOutputParametersFromImage(grid);
      filter.SetTransform(transform);
      filter.SetInterpolator(interpolator);
      filter.SetDefaultPixelValue(outside);
      if constexpr (HasScalarPixels<TImage>)
      {
        filter.SetExtrapolator(extrapolates ? itk::NearestNeighborExtrapolateImageFunction<TImage, TPrecision>::New()
                                            : nullptr);
      }
      filter.Update();
      return ComponentsOf(filter.GetOutput());
    };
    Traits::SetNthComponent(0, outside, 3);
    const auto ours = Filter::New();
    ours->SetBackend(GetParam());
    const std::vector<Component> actual = resample(*ours);
    if (interpolator->GetNameOfClass() == std::string("LabelImageGaussianInterpolateImageFunction"))
    {
      StartAt(*image, {}); // The stock one misplaces its weights by the start index.
    }
    const std::vector<Component> expected = resample(*Filter::Superclass::New());
    ASSERT_EQ(ours->GetBackendUsed(), GetParam()) << ours->GetFallbackReason();
    ASSERT_EQ(actual.size(), expected.size());

    const double tolerance =
      Range * (sizeof(Component) > 4 || (sizeof(Component) == 4 && std::is_integral_v<Component>) ? DoubleResampling
                                                                                                  : FloatResampling);
    const std::size_t components = image->GetNumberOfComponentsPerPixel();
    interpolator->SetInputImage(image);
    for (std::size_t n = 0; n < actual.size(); ++n)
    {
      const double difference = std::abs(static_cast<double>(actual[n]) - static_cast<double>(expected[n]));
      if (difference <= tolerance)
      {
        continue;
      }
      itk::Point<TPrecision, TImage::ImageDimension>           point;
      itk::ContinuousIndex<TPrecision, TImage::ImageDimension> at;
      grid->TransformIndexToPhysicalPoint(grid->ComputeIndex(n / components), point);
      static_cast<void>(image->TransformPhysicalPointToContinuousIndex(transform->TransformPoint(point), at));
      const bool isBetweenVoxels =
        std::any_of(at.begin(), at.end(), [](double x) { return std::abs(x - std::floor(x) - 0.5) < FloatPosition; });
      if (!isBetweenVoxels)
      {
        ASSERT_TRUE(std::is_integral_v<Component> && difference == 1 && interpolator->IsInsideBuffer(at))
          << "value " << n << " is " << +actual[n] << ", not " << +expected[n];
        const auto   pixel = interpolator->EvaluateAtContinuousIndex(at);
        const double exact =
          itk::DefaultConvertPixelTraits<std::decay_t<decltype(pixel)>>::GetNthComponent(n % components, pixel);
        ASSERT_NEAR(exact, std::round(exact), tolerance) << "value " << n;
      }
    }
  }

  template <typename TImage, typename TPrecision = double>
  void
  ExpectStockResults(int trials, unsigned int components = 1)
  {
    for (int trial = 0; trial < trials; ++trial)
    {
      const int  transformKind = Between(0, TransformKindCount - 1);
      const int  interpolatorKind = Between(0, InterpolatorKindCount - 1);
      const auto image = AnyImage<TImage>(components);
      SCOPED_TRACE(::testing::Message() << typeid(TImage).name() << " trial " << trial << ", transform "
                                        << transformKind << ", interpolator " << interpolatorKind);
      ExpectStockResult<TImage, TPrecision>(image, AnyImage<TImage>(components),
                                            AnyTransform<TPrecision>(random, *image, transformKind),
                                            InterpolatorOfKind<TImage, TPrecision>(interpolatorKind), trial % 4 == 3);
    }
  }
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(ResampleProperty);

TEST_P(ResampleProperty, EveryTransformWithEveryInterpolatorMatchesStock)
{
  using Image = itk::Image<float, 3>;
  const Extent size{ 17, 13, 11 };
  const auto   image =
    NoiseOn<Image>(random, size, Rotation(25, { 1, 2, 3 }) * Centred(size, { 0.7, 1.1, 2.5 }), 0, Range);
  for (int transform = 0; transform < TransformKindCount; ++transform)
  {
    for (int interpolator = 0; interpolator < InterpolatorKindCount; ++interpolator)
    {
      StartAt(*image, { 3, -2, 5 });
      SCOPED_TRACE(::testing::Message() << "transform " << transform << ", interpolator " << interpolator);
      ExpectStockResult(image, image, AnyTransform(random, *image, transform).GetPointer(),
                        InterpolatorOfKind<Image>(interpolator));
    }
  }
}

TEST_P(ResampleProperty, EverySincWindowMatchesStock)
{
  using namespace itk::Function;
  using Image = itk::Image<double, 2>;
  using Zeros = itk::ConstantBoundaryCondition<Image>;
  const auto image = AnyImage<Image>();
  for (const auto & sinc : std::vector<InterpolatorPointer<Image, double>>{
         Sinc<Image, 2, BlackmanWindowFunction>::New(), Sinc<Image, 4, LanczosWindowFunction, Zeros>::New(),
         Sinc<Image, 5, WelchWindowFunction>::New(), Sinc<Image, 6, CosineWindowFunction, Zeros>::New() })
  {
    CLREG_GIVEN_DOUBLES(ExpectStockResult(image, image, AnyTransform(random, *image, 0).GetPointer(), sinc));
  }
}

TEST_P(ResampleProperty, DrawnScalarCasesMatchStock)
{
  ExpectStockResults<itk::Image<float, 3>>(8);
  ExpectStockResults<itk::Image<unsigned char, 3>>(6);
  ExpectStockResults<itk::Image<short, 2>>(6);
  CLREG_GIVEN_DOUBLES(ExpectStockResults<itk::Image<double, 2>>(6));
  CLREG_GIVEN_DOUBLES(ExpectStockResults<itk::Image<int, 1>>(8));
}

TEST_P(ResampleProperty, DrawnVectorAndColourCasesMatchStock)
{
  ExpectStockResults<itk::Image<itk::RGBPixel<unsigned char>, 2>>(4);
  ExpectStockResults<itk::Image<itk::Vector<float, 3>, 3>>(4);
  CLREG_GIVEN_DOUBLES(ExpectStockResults<itk::VectorImage<double, 2>>(4, 5));
}

TEST_P(ResampleProperty, DrawnFloatTransformsMatchStock)
{
  ExpectStockResults<itk::Image<float, 2>, float>(12);
}

TEST_P(ResampleProperty, LabelsVoteAsInStock)
{
  using Image = itk::Image<unsigned char, 3>;
  const Extent size{ 30, 24, 16 };
  const auto   labels =
    Paint<Image>(size, Centred(size), [](const Vector & p) { return 9 * std::floor(6 * Texture(p)); });
  ExpectStockResult(labels, labels, AnyTransform(random, *labels, 3).GetPointer(), InterpolatorOfKind<Image>(Label));
}
} // namespace clreg::testing::CLREG_THIS_FILE
