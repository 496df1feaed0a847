#include "itkCLImageRegistrationFilter.h"
#include "itkCLResampleImageFilter.h"
#include "itkTestImages.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Image = itk::Image<float, 3>;
using Slice = itk::Image<float, 2>;

constexpr Extent SliceSize{ 128, 128, 1 };
constexpr Extent VolumeSize{ 60, 46, 30 };

class RegistrationFilter : public BackendTest
{
protected:
  template <typename TFixed, typename TMoving>
  auto
  FilterOf(const itk::SmartPointer<TFixed> & fixed, const itk::SmartPointer<TMoving> & moving, TransformKind kind)
  {
    auto filter = itk::CLImageRegistrationFilter<TFixed, TMoving>::New();
    filter->SetBackend(GetParam());
    filter->SetFixedImage(fixed);
    filter->SetMovingImage(moving);
    filter->SetTransformKind(kind);
    return filter;
  }

  // The largest error at points within `reach` of `centre`.
  template <typename TFilter>
  double
  ErrorOf(const itk::SmartPointer<TFilter> & filter, const Chain & truth, double reach, const Vector & centre = {})
  {
    filter->Update();
    EXPECT_EQ(filter->GetBackendUsed(), GetParam());
    double worst = 0;
    for (int n = 0; n < 100; ++n)
    {
      const Vector point{ centre[0] + Uniform(-reach, reach), centre[1] + Uniform(-reach, reach),
                          TFilter::ImageDimension == 3 ? centre[2] + Uniform(-reach, reach) : 0 };
      const double error =
        Distance(Mapped<TFilter::ImageDimension>(*filter->GetTransform(), point), Through(truth, point));
      worst = error <= worst ? worst : error;
    }
    return worst;
  }

  // `chain` takes its points to those of the phantom.
  static Slice::Pointer
  SliceThrough(const Chain & chain, double offset = 0)
  {
    return Paint<Slice>(SliceSize, Centred(SliceSize),
                        [&](const Vector & p) { return Phantom(Through(chain, p), 50) + offset; });
  }

  static Image::Pointer
  VolumeThrough(const Chain & chain, const AffineMap & grid)
  {
    return Paint<Image>(VolumeSize, grid, [&](const Vector & p) { return Phantom(Through(chain, p), 26); });
  }

  const AffineMap shift = AffineMap::Translation({ 3, -2, 0 });
  const AffineMap oblique = Rotation(20, { 1, 2, 3 }) * Centred(VolumeSize, { 1.1, 1.3, 1.9 });
  const AffineMap straight = Centred(VolumeSize, { 1.2, 1.4, 2 });
};

template <typename TFilter>
::testing::AssertionResult
FailsWith(const std::string & words, const TFilter & filter)
{
  return ThrowsWith<itk::ExceptionObject>(words, [&] { filter->Update(); });
}
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(RegistrationFilter);

TEST_P(RegistrationFilter, FindsAShiftWhateverTheOffsetOfTheValues)
{
  for (const double offset : { -0.2, 1000.0 })
  {
    EXPECT_LT(
      ErrorOf(FilterOf(SliceThrough({ shift }, offset), SliceThrough({}, offset), TransformKind::Rigid), { shift }, 30),
      0.1);
  }
}

TEST_P(RegistrationFilter, RunsAPlanInPlaceOfItsKindAndRepeatsTheOneThatRan)
{
  const auto filter = FilterOf(SliceThrough({ shift }), SliceThrough({}), TransformKind::BSpline);
  filter->SetPlan({ { { TransformKind::Translation, { { "ncc" } } } }, { StartKind::Headers } });
  EXPECT_LT(ErrorOf(filter, { shift }, 30), 0.1);
  EXPECT_EQ(filter->GetTransform()->GetNumberOfTransforms(), 1);
  const auto first = filter->GetTransform()->GetParameters();
  filter->SetPlan(filter->GetReport().plan);
  filter->Update();
  EXPECT_EQ(filter->GetTransform()->GetParameters(), first);
  filter->SetPlan({ { { TransformKind::Rigid, { { "bending" } } } } });
  EXPECT_TRUE(FailsWith("stages[0].terms[0].name", filter));
}

TEST_P(RegistrationFilter, FindsARigidMoveBetweenContrastsTypesAndGrids)
{
  const AffineMap truth = shift * Rotation(12, { 1, -1, 2 });
  const auto      moving = Paint<itk::Image<unsigned char, 3>>(
    VolumeSize, straight, [](const Vector & p) { return 250 * std::abs(1 - 1.5 * Phantom(p, 26)); });
  const auto filter = FilterOf(VolumeThrough({ truth }, oblique), moving, TransformKind::Rigid);
  EXPECT_LT(ErrorOf(filter, { truth }, 15), 0.15);
  const Chain chain = Flatten(*filter->GetTransform()).chain;
  ASSERT_EQ(chain.size(), 1U);
  EXPECT_NEAR(std::get<AffineMap>(chain[0]).Determinant(), 1, 1e-12);
  EXPECT_GT(filter->GetReport().similarityAfter, 2 * filter->GetReport().similarityBefore);
}

TEST_P(RegistrationFilter, FindsAnAffineMoveWhenTheHeadersAreFarApart)
{
  const AffineMap away = AffineMap::Translation({ 900, -500, 300 });
  const AffineMap truth = Rotation(8, { 0, 1, 1 }) * AffineMap::Scaling({ 1.08, 0.95, 1 }) * away.Inverse();
  const auto      filter =
    FilterOf(VolumeThrough({ truth }, away * oblique), VolumeThrough({}, straight), TransformKind::Affine);
  EXPECT_LT(ErrorOf(filter, { truth }, 12, away({})), 0.2);
  EXPECT_NE(filter->GetReport().start, "headers");
}

TEST_P(RegistrationFilter, FindsADeformationWithNoFoldAndWarpsAsStockITKDoes)
{
  const Chain  truth{ RandomSpline(random, VolumeSize, oblique, 12, 5), shift };
  const auto   fixed = VolumeThrough(truth, oblique);
  const auto   moving = VolumeThrough({}, straight);
  const auto   filter = FilterOf(fixed, moving, TransformKind::Affine);
  const double affineError = ErrorOf(filter, truth, 10);
  filter->SetTransformKind(TransformKind::BSpline);
  filter->SetDefaultPixelValue(0);
  EXPECT_LT(ErrorOf(filter, truth, 10), 0.6 * affineError);
  EXPECT_EQ(CountFolds<3>(*filter->GetTransform(), *fixed), 0);
  EXPECT_TRUE(AllNear(PixelsOf(itk::SmartPointer(filter->GetOutput())),
                      PixelsOf(StockResample<3>(moving, fixed, filter->GetTransform(), 0)), 2e-5));
}

TEST_P(RegistrationFilter, UnrelatedNoiseCannotMakeItFold)
{
  const auto noise = [&] { return Paint<Slice>(SliceSize, {}, [&](const Vector &) { return Uniform(0, 1); }); };
  const auto filter = FilterOf(noise(), noise(), TransformKind::BSpline);
  filter->Update();
  const auto wider =
    Paint<Slice>({ 400, 400, 1 }, AffineMap::Translation({ -136, -136, 0 }), [](const Vector &) { return 0; });
  EXPECT_EQ(CountFolds<2>(*filter->GetTransform(), *wider), 0);
}

TEST_P(RegistrationFilter, KeepsAVolumeOfOneSliceInItsPlane)
{
  AffineMap plane = Rotation(35, { 1, 0.5, 0.3 });
  plane.rows[0][2] += 1e-6; // Files round their directions.
  const auto paint = [&](const AffineMap & move)
  {
    return Paint<Image>(SliceSize, plane * Centred(SliceSize),
                        [&](const Vector & p) { return Phantom(move(plane.Inverse()(p)), 50); });
  };
  const auto filter = FilterOf(paint(shift), paint({}), TransformKind::BSpline);
  filter->Update();
  EXPECT_LT(Distance(Mapped<3>(*filter->GetTransform(), plane({ 10, 5, 0 })), plane({ 13, 3, 0 })), 0.2);
}

TEST_P(RegistrationFilter, ASmallMaskOnAnotherGridSelectsWhatIsAligned)
{
  const auto fixed = Paint<Slice>(SliceSize, Centred(SliceSize),
                                  [](const Vector & p) {
                                    return Texture({ 3 * p[0] + (std::hypot(p[0], p[1]) < 14 ? 3 : -6), 3 * p[1], 0 });
                                  });
  const auto moving = Paint<Slice>(SliceSize, Centred(SliceSize),
                                   [](const Vector & p) {
                                     return Texture({ 3 * p[0], 3 * p[1], 0 });
                                   });
  const auto filter = FilterOf(fixed, moving, TransformKind::Rigid);
  filter->SetFixedMask(
    Paint<itk::Image<short, 2>>({ 6, 6, 1 }, AffineMap::Translation({ 2e-5, 0, 0 }) * Centred({ 6, 6, 1 }, { 2, 2, 1 }),
                                [](const Vector &) { return -3; }));
  EXPECT_LT(ErrorOf(filter, { AffineMap::Translation({ 1, 0, 0 }) }, 5), 0.1);
}

TEST_P(RegistrationFilter, WorksWithAMaskOfOneSliceInAnObliqueVolume)
{
  const auto filter = FilterOf(VolumeThrough({ shift }, oblique), VolumeThrough({}, straight), TransformKind::Rigid);
  filter->SetFixedMask(
    Paint<Image>({ 60, 46, 1 }, oblique * AffineMap::Translation({ 0, 0, 15 }), [](const Vector &) { return 1; }));
  EXPECT_LT(ErrorOf(filter, { shift }, 5), 0.3);
}

TEST_P(RegistrationFilter, ASmallPartOfALargeImageStaysWhereItsHeaderPutsIt)
{
  const auto   fixed = Paint<Slice>({ 400, 400, 1 }, {}, Texture);
  const Vector corner{ 60, 290, 0 };
  EXPECT_LT(
    ErrorOf(FilterOf(fixed, Paint<Slice>({ 40, 40, 1 }, AffineMap::Translation(corner), Texture), TransformKind::Rigid),
            {}, 15, { 80, 310, 0 }),
    0.2);

  const auto sparse = FilterOf(fixed, fixed, TransformKind::Rigid);
  sparse->SetFixedMask(Paint<Slice>({ 400, 400, 1 }, {},
                                    [](const Vector & p) {
                                      return std::min(Distance(p, { 20, 20, 0 }), Distance(p, { 380, 380, 0 })) < 7;
                                    }));
  EXPECT_LT(ErrorOf(sparse, {}, 150, { 200, 200, 0 }), 0.2);
}

TEST_P(RegistrationFilter, PaddingFarBelowTheDataDoesNotHideIt)
{
  const auto fixed = Paint<Slice>(SliceSize, Centred(SliceSize),
                                  [&](const Vector & p) { return p[1] < -58 ? -32768 : 300 * Phantom(shift(p), 50); });
  EXPECT_LT(ErrorOf(FilterOf(fixed, SliceThrough({}), TransformKind::Rigid), { shift }, 30), 0.2);
}

TEST_P(RegistrationFilter, IgnoresNaNAndWhatTheMovingMaskHides)
{
  const auto fixed = Paint<Slice>(SliceSize, Centred(SliceSize),
                                  [&](const Vector & p) { return p[1] > 25 ? NAN : Phantom(shift(p), 50); });
  const auto moving = Paint<Slice>(SliceSize, Centred(SliceSize),
                                   [](const Vector & p) {
                                     return p[0] < -10 ? 50 * Phantom({ p[0] + 6, p[1], 0 }, 50) : Phantom(p, 50);
                                   });
  const auto filter = FilterOf(fixed, moving, TransformKind::BSpline);
  filter->SetMovingMask(
    Paint<Slice>(SliceSize, Centred(SliceSize), [](const Vector & p) { return p[0] < -8 ? 0 : 1; }));
  EXPECT_LT(ErrorOf(filter, { shift }, 10, { 15, 0, 0 }), 0.3);
}

TEST_P(RegistrationFilter, StartsFromTheInitialTransformAndIncludesIt)
{
  const Spline bend = RandomSpline(random, SliceSize, Centred(SliceSize), 30, 6);
  const Chain  truth{ bend, Rotation(150, { 0, 0, 1 }), shift };
  const auto   filter = FilterOf(SliceThrough(truth), SliceThrough({}), TransformKind::Rigid);
  filter->SetInitialTransform(ToComposite<2>({ bend, Rotation(146, { 0, 0, 1 }) }));
  EXPECT_LT(ErrorOf(filter, truth, 30), 0.1);
  EXPECT_EQ(filter->GetReport().start, "initial");
}

TEST_P(RegistrationFilter, FillsWhatLiesBeyondAPaddedCTWithAir)
{
  const auto scan = [&](Extent size)
  {
    return Paint<Slice>(size, Centred(size),
                        [](const Vector & p)
                        { return std::hypot(p[0], p[1]) > 62 ? -3024 : 2000 * Phantom(p, 50) - 1000; });
  };
  const auto filter = FilterOf(scan({ 160, 160, 1 }), scan(SliceSize), TransformKind::Rigid);
  filter->Update();
  EXPECT_EQ(filter->GetOutput()->GetPixel({ { 0, 0 } }), -1024);
}

TEST_P(RegistrationFilter, GivesTheSameBitsAtAnyThreadCountAndWhenObserved)
{
  const auto                    fixed = VolumeThrough({ RandomSpline(random, VolumeSize, oblique, 12, 4) }, oblique);
  const auto                    moving = VolumeThrough({}, straight);
  std::set<std::vector<double>> results;
  for (const unsigned int threads : { 1, 2, 7 })
  {
    const auto filter = FilterOf(fixed, moving, TransformKind::BSpline);
    filter->GetMultiThreader()->SetMaximumNumberOfThreads(threads);
    filter->SetNumberOfWorkUnits(threads);
    if (threads == 2)
    {
      filter->AddObserver(itk::IterationEvent(), [](const itk::EventObject &) {});
    }
    filter->Update();
    const auto & parameters = filter->GetTransform()->GetParameters();
    results.emplace(parameters.begin(), parameters.end());
  }
  EXPECT_EQ(results.size(), 1U);
}

TEST_P(RegistrationFilter, ReportsProgressAndIterations)
{
  const auto filter = FilterOf(SliceThrough({ RandomSpline(random, SliceSize, Centred(SliceSize), 20, 5), shift }),
                               SliceThrough({}), TransformKind::BSpline);
  std::vector<float>                         progress;
  std::map<std::string, std::vector<double>> metrics;
  filter->AddObserver(itk::ProgressEvent(),
                      [&](const itk::EventObject &) { progress.push_back(filter->GetProgress()); });
  filter->AddObserver(itk::IterationEvent(),
                      [&](const itk::EventObject &)
                      {
                        const IterationReport & now = filter->GetCurrentIteration();
                        metrics[now.stage].push_back(now.metric);
                        metrics[now.stage + (" 1/" + std::to_string(now.shrink))].push_back(now.metric);
                      });
  filter->Update();
  ASSERT_GT(progress.size(), 20U);
  EXPECT_TRUE(std::is_sorted(progress.begin(), progress.end()));
  EXPECT_GT(progress.back(), 0.9);
  for (const char * stage : { "rigid", "affine", "bspline" })
  {
    ASSERT_FALSE(metrics[stage].empty()) << stage;
    EXPECT_GT(metrics[stage].back(), 0) << stage;
  }
  int levels = 0;
  for (const StageTime & phase : filter->GetReport().stages)
  {
    if (phase.name.rfind("bspline", 0) == 0)
    {
      const std::vector<double> & own = metrics[phase.name];
      ASSERT_EQ(own.size(), phase.iterations);
      EXPECT_GT(own.back(), own.front()) << phase.name;
      EXPECT_GT(phase.cost.value_or(-1), -own.back()) << "The other terms only add to the cost.";
      ++levels;
    }
  }
  EXPECT_GT(levels, 1);
}

TEST_P(RegistrationFilter, CanBeAbortedAndRunAgain)
{
  const auto        filter = FilterOf(SliceThrough({ shift }), SliceThrough({}), TransformKind::Affine);
  const std::size_t held = DeviceMemoryUse().inUse + HostMemoryUse().inUse;
  filter->AddObserver(itk::ProgressEvent(),
                      [&](const itk::EventObject &) { filter->SetAbortGenerateData(filter->GetProgress() > 0.3); });
  EXPECT_THROW(filter->Update(), itk::ProcessAborted);
  EXPECT_EQ(DeviceMemoryUse().inUse + HostMemoryUse().inUse, held);
  filter->RemoveAllObservers();
  EXPECT_LT(ErrorOf(filter, { shift }, 30), 0.1);
}

TEST_P(RegistrationFilter, ItsTransformOutputDrivesAResampler)
{
  const auto moving = SliceThrough({});
  const auto filter = FilterOf(SliceThrough({ shift }), moving, TransformKind::Rigid);
  filter->SetDefaultPixelValue(0);
  const auto resampler = itk::CLResampleImageFilter<Slice, Slice>::New();
  resampler->SetBackend(GetParam());
  // The source computes only what is asked of it, and the output is a part of the grid.
  const auto source = itk::ResampleImageFilter<Slice, Slice>::New();
  source->SetInput(moving);
  source->SetOutputParametersFromImage(moving);
  const auto part = [](const AffineMap & move) {
    return Paint<Slice>({ 20, 20, 1 }, {}, [&](const Vector & p) { return Phantom(move(p), 50); });
  };
  resampler->SetInput(source->GetOutput());
  resampler->SetOutputParametersFromImage(part({}));
  resampler->SetTransformInput(filter->GetTransformOutput());
  for (const AffineMap & move : { shift, shift * shift })
  {
    filter->SetFixedImage(SliceThrough({ move }));
    resampler->Update();
    EXPECT_TRUE(AllNear(PixelsOf(itk::SmartPointer(resampler->GetOutput())), PixelsOf(part(move)), 0.02));
  }
}

TEST_P(RegistrationFilter, NamesWhatCannotBeRegistered)
{
  const auto paint = [](const std::function<double(const Vector &)> & valueAt)
  { return Paint<Slice>(SliceSize, Centred(SliceSize), valueAt); };
  const auto image = SliceThrough({});
  EXPECT_TRUE(FailsWith("the moving image is constant",
                        FilterOf(image, paint([](const Vector &) { return 4; }), TransformKind::Rigid)));
  EXPECT_TRUE(FailsWith("the fixed image has no finite value",
                        FilterOf(paint([](const Vector &) { return NAN; }), image, TransformKind::Rigid)));

  const auto masked =
    FilterOf(paint([](const Vector & p) { return std::max(p[0], 0.0); }), image, TransformKind::Rigid);
  masked->SetFixedMask(paint([](const Vector & p) { return p[0] < -5 ? 1 : 0; }));
  EXPECT_TRUE(FailsWith("the fixed image is constant inside its mask", masked));
  masked->SetFixedMask(paint([](const Vector &) { return 0; }));
  EXPECT_TRUE(FailsWith("the fixed mask is empty or does not overlap", masked));

  const auto apart = FilterOf(image, image, TransformKind::Rigid);
  apart->SetInitialTransform(ToComposite<2>({ AffineMap::Translation({ 500, 0, 0 }) }));
  EXPECT_TRUE(FailsWith("do not overlap", apart));
  apart->SetInitialTransform(ToComposite<2>({ AffineMap::Scaling({ 1, 0, 1 }) }));
  EXPECT_TRUE(FailsWith("the initial transform cannot be used", apart));
}
} // namespace clreg::testing::CLREG_THIS_FILE
