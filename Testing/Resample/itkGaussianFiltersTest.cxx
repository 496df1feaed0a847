#include "Tolerances.h"
#include "itkCLDiscreteGaussianImageFilter.h"
#include "itkCLMultiResolutionPyramidImageFilter.h"
#include "itkCLSmoothingRecursiveGaussianImageFilter.h"
#include "itkConstantBoundaryCondition.h"
#include "itkTestTransforms.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Image = itk::Image<float, 3>;
using Shorts = itk::Image<short, 3>;

constexpr double Range = 1000;

class GaussianFilters : public BackendTest
{
protected:
  template <typename TImage>
  typename TImage::Pointer
  AnyImage()
  {
    const Extent size{ Between(4, 70), Between(4, 30), TImage::ImageDimension > 2 ? Between(4, 20) : 1 };
    auto         image = NoiseOn<TImage>(random, size, ObliqueGrid(random, TImage::ImageDimension, size), 0, Range);
    StartAt(*image, { 3, -2, 5 });
    return image;
  }

  /** `configure` takes the stock class. Returns our filter. */
  template <typename TFilter, typename TConfigure>
  typename TFilter::Pointer
  ExpectStockResult(const typename TFilter::InputImageType * image,
                    double                                   tolerance,
                    TConfigure &&                            configure,
                    Backend                                  backend = GetParam())
  {
    auto       ours = TFilter::New();
    const auto stock = TFilter::Superclass::New();
    ours->SetBackend(GetParam());
    for (typename TFilter::Superclass * filter : std::array<typename TFilter::Superclass *, 2>{ ours, stock })
    {
      filter->SetInput(image);
      configure(*filter);
      filter->Update();
    }
    EXPECT_EQ(ours->GetBackendUsed(), backend) << ours->GetFallbackReason();
    for (unsigned int n = 0; n < stock->GetNumberOfIndexedOutputs(); ++n)
    {
      EXPECT_EQ(ours->GetOutput(n)->GetBufferedRegion(), stock->GetOutput(n)->GetBufferedRegion());
      EXPECT_EQ(ours->GetOutput(n)->GetOrigin(), stock->GetOutput(n)->GetOrigin());
      EXPECT_TRUE(AllNear(ComponentsOf(ours->GetOutput(n)), ComponentsOf(stock->GetOutput(n)), tolerance))
        << "output " << n;
    }
    return ours;
  }

  template <typename TInput, typename TOutput = TInput>
  void
  ExpectStockDiscrete(double tolerance)
  {
    for (int trial = 0; trial < 6; ++trial)
    {
      const std::array variances{ Uniform(0, 3), Uniform(0, 30), Uniform(0, 9) };
      ExpectStockResult<itk::CLDiscreteGaussianImageFilter<TInput, TOutput>>(
        AnyImage<TInput>(), tolerance,
        [&](auto & filter)
        {
          filter.SetVariance(variances.data());
          filter.SetUseImageSpacing(trial % 2 == 0);
          filter.SetFilterDimensionality(trial < 3 ? trial : 3);
        });
    }
  }

  template <typename TImage>
  void
  ExpectStockRecursive(double tolerance)
  {
    for (const double largest : { 1.0, 4.0, 30.0 })
    {
      const std::array sigmas{ Uniform(0.5, largest), Uniform(0.5, largest), Uniform(0.5, largest) };
      ExpectStockResult<itk::CLSmoothingRecursiveGaussianImageFilter<TImage>>(
        AnyImage<TImage>(), tolerance,
        [&](auto & filter)
        { filter.SetSigmaArray(typename std::decay_t<decltype(filter)>::SigmaArrayType(sigmas.data())); });
    }
  }
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(GaussianFilters);

TEST_P(GaussianFilters, DiscreteMatchesStockAndItsIntegersExactly)
{
  ExpectStockDiscrete<Image>(FloatSmoothing * Range);
  CLREG_GIVEN_DOUBLES(ExpectStockDiscrete<Shorts>(0));
  CLREG_GIVEN_DOUBLES(ExpectStockDiscrete<itk::Image<itk::Vector<double, 2>, 2>>(DoubleSmoothing * Range));
  CLREG_GIVEN_DOUBLES(ExpectStockResult<itk::CLDiscreteGaussianImageFilter<Shorts>>(
    Paint<Shorts>({ 9, 9, 9 }, {}, [](const Vector &) { return 1000; }), 0,
    [](auto & filter) { filter.SetVariance(2.3); }));
}

TEST_P(GaussianFilters, DiscreteGivesAPieceTheBitsOfTheWhole)
{
  const auto image = NoiseOn<Image>(random, { 30, 30, 30 }, {}, 0, Range);
  const auto whole = ExpectStockResult<itk::CLDiscreteGaussianImageFilter<Image>>(
    image, FloatSmoothing * Range, [](auto & filter) { filter.SetVariance(2); });
  const Image::RegionType region{ { { 1, 9, 20 } }, { { 13, 7, 10 } } };
  const auto              piece =
    ExpectStockResult<itk::CLDiscreteGaussianImageFilter<Image>>(image, FloatSmoothing * Range,
                                                                 [&](auto & filter)
                                                                 {
                                                                   filter.SetVariance(2);
                                                                   filter.GetOutput()->SetRequestedRegion(region);
                                                                 });
  for (itk::ImageRegionConstIteratorWithIndex<Image> pixel(piece->GetOutput(), region); !pixel.IsAtEnd(); ++pixel)
  {
    ASSERT_EQ(pixel.Get(), whole->GetOutput()->GetPixel(pixel.GetIndex()));
  }
}

TEST_P(GaussianFilters, AnotherBoundaryConditionGoesToStock)
{
  itk::ConstantBoundaryCondition<Image> zeros;
  ExpectStockResult<itk::CLDiscreteGaussianImageFilter<Image>>(
    AnyImage<Image>(), 0,
    [&](auto & filter)
    {
      filter.SetVariance(2);
      filter.SetInputBoundaryCondition(&zeros);
    },
    Backend::ITK);
}

TEST_P(GaussianFilters, RecursiveMatchesStock)
{
  ExpectStockRecursive<Image>(FloatSmoothing * Range);
  ExpectStockRecursive<Shorts>(1);
  // Stock ITK holds doubles as floats between the axes.
  CLREG_GIVEN_DOUBLES(ExpectStockRecursive<itk::Image<double, 2>>(FloatSmoothing * Range));
}

TEST_P(GaussianFilters, RecursiveKeepsFlatStretchesExactAndRefusesWhatStockDoes)
{
  const auto filter = itk::CLSmoothingRecursiveGaussianImageFilter<Shorts>::New();
  filter->SetBackend(GetParam());
  filter->SetInput(Paint<Shorts>({ 200, 5, 4 }, {}, [](const Vector & p) { return p[0] < 100 ? -1000 : 333; }));
  filter->Update();
  EXPECT_EQ(filter->GetOutput()->GetPixel({ { 50, 2, 2 } }), -1000);
  EXPECT_EQ(filter->GetOutput()->GetPixel({ { 150, 2, 2 } }), 333);
  filter->SetInput(Paint<Shorts>({ 200, 5, 3 }, {}, Texture));
  EXPECT_TRUE(ThrowsWith<itk::ExceptionObject>("less than 4", [&] { filter->UpdateLargestPossibleRegion(); }));
}

TEST_P(GaussianFilters, ThePyramidMatchesStockWithOneUpload)
{
  const auto schedule = [](auto & filter)
  {
    filter.SetNumberOfLevels(3);
    filter.SetStartingShrinkFactors(std::array{ 6U, 4U, 2U }.data());
  };
  const auto image = AnyImage<Shorts>();
  StartAt(*image, {});
  const Traffic before = DeviceTraffic();
  ExpectStockResult<itk::CLMultiResolutionPyramidImageFilter<Shorts, Image>>(image, FloatResampling * Range, schedule);
  EXPECT_EQ(DeviceTraffic().imageUploads - before.imageUploads, executor.OnDevice() ? 1U : 0U);
  CLREG_GIVEN_DOUBLES(ExpectStockResult<itk::CLMultiResolutionPyramidImageFilter<Shorts, Shorts>>(image, 1, schedule));
  ExpectStockResult<itk::CLMultiResolutionPyramidImageFilter<Shorts, Shorts>>(
    image, 0, [](auto & filter) { filter.UseShrinkImageFilterOn(); }, Backend::ITK);
}
} // namespace clreg::testing::CLREG_THIS_FILE
