#include "itkCLResampleImageFilter.h"
#include "itkChangeInformationImageFilter.h"
#include "itkEuler3DTransform.h"
#include "itkScaleTransform.h"
#include "itkStreamingImageFilter.h"
#include "itkTestTransforms.h"
#include "itkTranslationTransform.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Image = itk::Image<float, 3>;
using Slice = itk::Image<float, 2>;
using Shorts = itk::Image<short, 2>;

template <typename TImage>
class Sevens : public itk::LinearInterpolateImageFunction<TImage>
{
public:
  using Pointer = itk::SmartPointer<Sevens>;
  itkSimpleNewMacro(Sevens);

  double
  EvaluateAtContinuousIndex(const itk::ContinuousIndex<double, TImage::ImageDimension> & /*index*/) const override
  {
    return 7.75;
  }
};

class Stationary : public itk::AffineTransform<double, 3>
{
public:
  using Pointer = itk::SmartPointer<Stationary>;
  itkSimpleNewMacro(Stationary);

  OutputPointType
  TransformPoint(const InputPointType & point) const override
  {
    return point;
  }
};

class ResampleFilter : public BackendTest
{
protected:
  template <typename TImage>
  auto
  FilterOf(const itk::SmartPointer<TImage> & image, const StockTransform<TImage::ImageDimension> * transform = nullptr)
  {
    auto filter = itk::CLResampleImageFilter<TImage, TImage>::New();
    filter->SetBackend(GetParam());
    filter->SetInput(image);
    filter->SetOutputParametersFromImage(image);
    filter->SetDefaultPixelValue(-5);
    if (transform != nullptr)
    {
      filter->SetTransform(transform);
    }
    return filter;
  }

  template <typename TFilter>
  auto
  Result(const TFilter & filter, Backend expected = GetParam())
  {
    filter->Update();
    EXPECT_EQ(filter->GetBackendUsed(), expected);
    EXPECT_EQ(filter->GetFallbackReason().empty(), expected != Backend::ITK);
    return PixelsOf(itk::SmartPointer(filter->GetOutput()));
  }

  template <typename TImage>
  typename TImage::Pointer
  NoiseImage(Extent size, const AffineMap & grid)
  {
    return Paint<TImage>(size, grid, [this](const Vector &) { return Uniform(0, 1); });
  }

  template <typename TImage>
  void
  ExpectStockResult(const itk::SmartPointer<TImage> & image, const StockTransform<TImage::ImageDimension> * transform)
  {
    for (const bool isNearest : { false, true })
    {
      const auto ours = FilterOf(image, transform);
      const auto stock = itk::ResampleImageFilter<TImage, TImage>::New();
      stock->SetInput(image);
      stock->SetOutputParametersFromImage(image);
      stock->SetDefaultPixelValue(-5);
      stock->SetTransform(transform);
      if (isNearest)
      {
        ours->SetInterpolator(itk::NearestNeighborInterpolateImageFunction<TImage>::New());
        stock->SetInterpolator(itk::NearestNeighborInterpolateImageFunction<TImage>::New());
      }
      stock->Update();
      EXPECT_TRUE(AllNear(Result(ours), PixelsOf(itk::SmartPointer(stock->GetOutput())), isNearest ? 0 : 2e-5))
        << transform->GetNameOfClass();
    }
  }
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(ResampleFilter);

TEST_P(ResampleFilter, MatchesStockOnAnObliqueGridWithAStartIndex)
{
  const Extent    size{ 17, 13, 11 };
  const AffineMap grid = Rotation(25, { 1, 2, 3 }) * Centred(size, { 0.7, 1.1, 2.5 });
  const auto      image = NoiseImage<Image>(size, grid);
  image->SetRegions({ { { 3, -2, 5 } }, image->GetBufferedRegion().GetSize() });
  const AffineMap shifted = IndexToWorldOf<3>(*image);

  const auto identity = itk::IdentityTransform<double, 3>::New();
  const auto euler = itk::Euler3DTransform<double>::New();
  euler->SetCenter(image->GetOrigin());
  euler->SetRotation(0.05, -0.1, 0.15);
  const auto translation = itk::TranslationTransform<double, 3>::New();
  translation->SetOffset(itk::Vector<double, 3>(0.77));
  const auto scale = itk::ScaleTransform<double, 3>::New();
  scale->SetCenter(image->GetOrigin());
  scale->SetScale(itk::FixedArray<double, 3>(0.913));
  const auto spline = ToComposite<3>({ RandomSpline(random, size, shifted, 4, 1.5) });
  const auto nested = ToComposite<3>({ Rotation(7, { 0, 1, 0 }), RandomSpline(random, { 9, 9, 9 }, grid, 3.1, 1) });
  nested->AddTransform(spline);
  nested->AddTransform(euler);
  for (const StockTransform<3> * transform : std::vector<const StockTransform<3> *>{
         identity, translation, scale, euler, spline->GetNthTransform(0), nested })
  {
    ExpectStockResult(image, transform);
  }
}

TEST_P(ResampleFilter, MatchesStockIn2DFarFromTheOrigin)
{
  const Extent    size{ 33, 21, 1 };
  const AffineMap grid =
    AffineMap::Translation({ 1e5, -1e5, 0 }) * Rotation(30, { 0, 0, 1 }) * AffineMap::Scaling({ 1e-3, 1e-3, 1 });
  const auto image = NoiseImage<Slice>(size, grid);
  ExpectStockResult(image, ToComposite<2>({ Rotation(10, { 0, 0, 1 }, grid({ 16, 10, 0 })) }));
  ExpectStockResult(image, ToComposite<2>({ RandomSpline(random, size, grid, 5, 2e-3) }));
  ExpectStockResult(image, AnyField<2>(random, size, grid, 2e-4));
}

TEST_P(ResampleFilter, CubicOvershootSaturates)
{
  using Bytes = itk::Image<unsigned char, 2>;
  const auto filter = FilterOf(Paint<Bytes>({ 8, 1, 1 }, {}, [](const Vector & p) { return p[0] < 4 ? 0 : 255; }),
                               ToComposite<2>({ AffineMap::Translation({ -0.5, 0, 0 }) }));
  filter->SetInterpolator(itk::BSplineInterpolateImageFunction<Bytes>::New());
  const std::vector<unsigned char> pixels = Result(filter);
  EXPECT_EQ(std::vector(pixels.begin() + 3, pixels.begin() + 6), (std::vector<unsigned char>{ 0, 127, 255 }));
}

TEST_P(ResampleFilter, TruncatesUnlessAskedToRound)
{
  const auto filter = FilterOf(Paint<Shorts>({ 4, 1, 1 }, {}, [](const Vector & p) { return p[0]; }),
                               ToComposite<2>({ AffineMap::Translation({ 0.75, 0, 0 }) }));
  EXPECT_EQ(Result(filter), (std::vector<short>{ 0, 1, 2, -5 }));
  filter->RoundOutputOn();
  EXPECT_EQ(Result(filter), (std::vector<short>{ 1, 2, 3, -5 }));
}

TEST_P(ResampleFilter, AConstantStaysExact)
{
  const auto               filter = FilterOf(Paint<Shorts>({ 40, 40, 1 }, {}, [](const Vector &) { return 1000; }),
                                             ToComposite<2>({ Rotation(17, { 0, 0, 1 }, { 20, 20, 0 }) }));
  const std::vector<short> pixels = Result(filter);
  EXPECT_EQ(std::set(pixels.begin(), pixels.end()), (std::set<short>{ -5, 1000 }));
}

TEST_P(ResampleFilter, ASubclassOfTheInterpolatorGoesToStockAndStillRounds)
{
  const auto filter = FilterOf(Paint<Shorts>({ 3, 1, 1 }, {}, [](const Vector &) { return 0; }),
                               ToComposite<2>({ AffineMap::Translation({ 1, 0, 0 }) }));
  filter->SetInterpolator(Sevens<Shorts>::New());
  EXPECT_EQ(Result(filter, Backend::ITK), (std::vector<short>{ 7, 7, -5 }));
  filter->RoundOutputOn();
  EXPECT_EQ(Result(filter, Backend::ITK), (std::vector<short>{ 8, 8, -5 }));
}

TEST_P(ResampleFilter, ASubclassOfATransformOrASingularOneGoesToStock)
{
  const auto image = NoiseImage<Image>({ 5, 4, 3 }, {});
  const auto stationary = Stationary::New();
  stationary->Scale(2);
  EXPECT_TRUE(AllNear(Result(FilterOf(image, stationary), Backend::ITK), PixelsOf(image), 1e-6));
  EXPECT_EQ(Result(FilterOf(image, ToComposite<3>({ AffineMap::Scaling({ 0, 0, 0 }) })), Backend::ITK),
            std::vector(60, PixelsOf(image)[0]));
}

TEST_P(ResampleFilter, FourDimensionsGoToStock)
{
  const auto image = itk::Image<float, 4>::New();
  image->SetRegions(itk::Size<4>{ { 5, 5, 5, 3 } });
  image->Allocate();
  std::iota(image->GetBufferPointer(), image->GetBufferPointer() + 375, 0.0F);
  EXPECT_TRUE(AllNear(Result(FilterOf(image), Backend::ITK), PixelsOf(image), 1e-4));
}

TEST_P(ResampleFilter, StreamingGivesTheSameBits)
{
  const auto image = NoiseImage<Image>({ 32, 32, 32 }, Centred({ 32, 32, 32 }));
  const auto rotation = ToComposite<3>({ Rotation(10, { 1, 1, 1 }) });
  for (const unsigned int pieces : { 1, 3, 7, 4, 5 })
  {
    // The source gives only what is asked of it.
    const auto source = FilterOf(image);
    const auto filter = FilterOf(image, rotation);
    if (pieces == 4)
    {
      filter->SetInterpolator(itk::BSplineInterpolateImageFunction<Image>::New());
    }
    if (pieces == 5)
    {
      filter->SetInterpolator(itk::WindowedSincInterpolateImageFunction<Image, 3>::New());
    }
    const std::vector<float> whole = Result(filter);
    filter->SetInput(source->GetOutput());
    filter->GetOutput()->ReleaseData();
    const auto streamer = itk::StreamingImageFilter<Image, Image>::New();
    streamer->SetInput(filter->GetOutput());
    streamer->SetNumberOfStreamDivisions(pieces);
    streamer->Update();
    EXPECT_EQ(filter->GetBackendUsed(), GetParam());
    EXPECT_TRUE(PixelsOf(itk::SmartPointer(streamer->GetOutput())) == whole);
  }
}

TEST_P(ResampleFilter, ComputesTheLastSliceOfAHugeOutput)
{
  const auto filter = FilterOf(Paint<Image>({ 3, 3, 3 }, {}, [](const Vector & p) { return p[0] + 10 * p[2]; }));
  filter->SetSize({ { 513, 513, 32769 } });
  filter->SetOutputSpacing(std::array{ 1.0 / 256, 1.0 / 256, 1.0 / 16384 }.data());
  filter->UpdateOutputInformation();
  filter->GetOutput()->SetRequestedRegion({ { { 0, 0, 32768 } }, { { 513, 513, 1 } } });
  CLREG_GIVEN_DOUBLES({
    const std::vector<float> slice = Result(filter);
    EXPECT_EQ(slice[64], 20.25);
    EXPECT_EQ(slice.back(), 22);
  });
}

TEST_P(ResampleFilter, APipelineSeesAChangedInputAndOutlivesItsFilters)
{
  const auto     image = Paint<Slice>({ 6, 5, 1 }, {}, [](const Vector &) { return 2; });
  Slice::Pointer output;
  {
    const auto first = FilterOf(image);
    const auto middle = itk::ChangeInformationImageFilter<Slice>::New();
    middle->SetInput(first->GetOutput());
    const auto last = FilterOf(image);
    last->SetInput(middle->GetOutput());
    EXPECT_EQ(Result(last), std::vector(30, 2.0F));
    image->FillBuffer(7);
    image->Modified();
    last->Update();
    output = last->GetOutput();
  }
  EXPECT_EQ(PixelsOf(output), std::vector(30, 7.0F));
}

TEST_P(ResampleFilter, AThousandFiltersLeaveNoMemoryBehind)
{
  const auto image = NoiseImage<Slice>({ 8, 8, 1 }, {});
  Result(FilterOf(image));
  const auto held = [] {
    return std::array{ DeviceMemoryUse().inUse, DeviceMemoryUse().idle, HostMemoryUse().inUse, HostMemoryUse().idle };
  };
  const auto before = held();
  for (int n = 0; n < 1000; ++n)
  {
    Result(FilterOf(image));
  }
  EXPECT_EQ(held(), before);
}
} // namespace clreg::testing::CLREG_THIS_FILE
