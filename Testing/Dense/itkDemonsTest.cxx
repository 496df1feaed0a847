#include "itkCLDemonsRegistrationFilter.h"
#include "itkCLDiffeomorphicDemonsRegistrationFilter.h"
#include "itkCLFastSymmetricForcesDemonsRegistrationFilter.h"
#include "itkDropIns.h"
#include "itkMultiResolutionPDEDeformableRegistration.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Image = itk::Image<float, 3>;
using Field = itk::Image<itk::Vector<float, 3>, 3>;
using Thirion = itk::CLDemonsRegistrationFilter<Image, Image, Field>;
using Fast = itk::CLFastSymmetricForcesDemonsRegistrationFilter<Image, Image, Field>;
using Diffeomorphic = itk::CLDiffeomorphicDemonsRegistrationFilter<Image, Image, Field>;
using Gradient = itk::ESMDemonsRegistrationFunctionEnums::Gradient;

class Demons : public BackendTest
{
protected:
  template <typename TDropIn, typename TConfigure>
  void
  ExpectStockFields(TConfigure && configure, std::optional<Backend> expected = {})
  {
    using Scalars = typename TDropIn::FixedImageType;
    constexpr unsigned int dimension = Scalars::ImageDimension;
    const Extent           size{ Between(14, 36), Between(12, 20), dimension > 2 ? Between(7, 12) : 1 };
    const AffineMap        grid = ObliqueGrid(random, dimension, size);
    const auto             paint = [&](const AffineMap & on, double shift)
    {
      auto image = Paint<Scalars>(size, on,
                                  [&](const Vector & p) {
                                    return 200 * Texture({ p[0] + shift, p[1] - shift, p[2] });
                                  });
      StartAt(*image, { 2, -1, 4 });
      return image;
    };
    // Only Thirion's takes a moving image on another grid.
    const auto fixed = paint(grid, 0);
    const auto moving = paint(std::is_same_v<TDropIn, Thirion> ? ObliqueGrid(random, dimension, size) : grid, 1.2);
    const auto initial = WavyField<typename TDropIn::DisplacementFieldType>(random, size, grid, 1.5);
    StartAt(*initial, { 2, -1, 4 });
    for (const int iterations : { 1, 5 })
    {
      const auto run = [&](auto & filter)
      {
        filter.SetFixedImage(fixed);
        filter.SetMovingImage(moving);
        filter.SetInitialDisplacementField(iterations > 1 || dimension == 2 ? initial : nullptr);
        filter.SetNumberOfIterations(iterations);
        configure(filter);
        filter.Update();
      };
      const auto [ours, stock] = RunBoth<TDropIn>(GetParam(), run, expected);
      EXPECT_TRUE(SameField(ours->GetOutput(), stock->GetOutput(), IteratedField)) << iterations << " iterations";
      EXPECT_EQ(ours->GetElapsedIterations(), stock->GetElapsedIterations());
      EXPECT_NEAR(ours->GetMetric(), stock->GetMetric(), IteratedMeasure * stock->GetMetric());
      EXPECT_NEAR(ours->GetRMSChange(), stock->GetRMSChange(), IteratedMeasure * stock->GetRMSChange());
    }
  }
};

const auto SmoothUpdatesOnly = [](auto & filter)
{
  filter.SmoothDisplacementFieldOff();
  filter.SmoothUpdateFieldOn();
  filter.SetUpdateFieldStandardDeviations(itk::FixedArray<double, 3>(std::array{ 1.5, 0.7, 2.5 }));
  filter.SetMaximumError(0.01);
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(Demons);

TEST_P(Demons, ThirionsMatchStock)
{
  ExpectStockFields<Thirion>([](auto &) {});
  ExpectStockFields<Thirion>([](auto & filter) { filter.UseMovingImageGradientOn(); });
  ExpectStockFields<Thirion>(SmoothUpdatesOnly);
  ExpectStockFields<Thirion>([](auto & filter) { filter.SetMaximumRMSError(10); });
}

TEST_P(Demons, TheOthersMatchStockWithEachGradient)
{
  for (const Gradient gradient :
       { Gradient::Symmetric, Gradient::Fixed, Gradient::WarpedMoving, Gradient::MappedMoving })
  {
    SCOPED_TRACE(gradient);
    ExpectStockFields<Fast>([&](auto & filter) { filter.SetUseGradientType(gradient); });
    ExpectStockFields<Diffeomorphic>([&](auto & filter) { filter.SetUseGradientType(gradient); });
  }
  ExpectStockFields<Fast>(SmoothUpdatesOnly);
}

TEST_P(Demons, ExponentialsMatchStock)
{
  for (const double longest : { 0.0, 0.2, 3.0 })
  {
    SCOPED_TRACE(longest);
    ExpectStockFields<Diffeomorphic>(
      [&](auto & filter)
      {
        filter.SetMaximumUpdateStepLength(longest);
        filter.SmoothUpdateFieldOn();
      });
  }
  ExpectStockFields<Diffeomorphic>([](auto & filter) { filter.UseFirstOrderExpOn(); });
}

TEST_P(Demons, SlicesOfIntegersWithAFieldOfDoublesMatchStock)
{
  using Slice = itk::Image<short, 2>;
  ExpectStockFields<
    itk::CLFastSymmetricForcesDemonsRegistrationFilter<Slice, Slice, itk::Image<itk::Vector<double, 2>, 2>>>(
    [](auto &) {});
}

TEST_P(Demons, ObserversSeeEditAndStopTheField)
{
  ExpectStockFields<Thirion>(
    [](auto & filter)
    {
      const auto halve = [&filter](const itk::EventObject &)
      {
        Field & field = *filter.GetOutput();
        std::for_each_n(field.GetBufferPointer(), field.GetPixelContainer()->Size(),
                        [](auto & vector) { vector *= 0.5; });
        field.Modified();
        filter.SetStandardDeviations(0.5 * static_cast<double>(filter.GetElapsedIterations()));
        if (filter.GetElapsedIterations() == 3)
        {
          filter.StopRegistration();
        }
      };
      filter.AddObserver(itk::IterationEvent(), halve);
    });
}

TEST_P(Demons, WhatIsNotKnownGoesToStock)
{
  ExpectStockFields<Thirion>([](auto & filter) { filter.ManualReinitializationOn(); }, Backend::ITK);
}

TEST_P(Demons, WorkInsideTheMultiResolutionRegistration)
{
  const Extent                size{ 32, 28, 16 };
  const AffineMap             grid = ObliqueGrid(random, 3, size);
  const auto                  fixed = Paint<Image>(size, grid, [](const Vector & p) { return 200 * Texture(p); });
  const auto                  moving = Paint<Image>(size, grid,
                                   [](const Vector & p) {
                                     return 200 * Texture({ p[0] + 1, p[1], p[2] });
                                   });
  std::vector<Field::Pointer> fields;
  RunBoth<Diffeomorphic>(GetParam(),
                         [&](auto & filter)
                         {
                           const auto levels =
                             itk::MultiResolutionPDEDeformableRegistration<Image, Image, Field>::New();
                           levels->SetRegistrationFilter(&filter);
                           levels->SetFixedImage(fixed);
                           levels->SetMovingImage(moving);
                           levels->SetNumberOfLevels(2);
                           levels->SetNumberOfIterations(std::array{ 3U, 2U }.data());
                           levels->Update();
                           fields.emplace_back(levels->GetOutput());
                         });
  EXPECT_TRUE(SameField<Field>(fields[0], fields[1], IteratedField));
}
} // namespace clreg::testing::CLREG_THIS_FILE
