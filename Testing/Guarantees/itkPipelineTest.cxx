#include "Layer.h"
#include "itkCLDiscreteGaussianImageFilter.h"
#include "itkCLImageRegistrationFilter.h"
#include "itkCLMultiResolutionPyramidImageFilter.h"
#include "itkCLResampleImageFilter.h"
#include "itkTestTransforms.h"

#include <thread>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Image = itk::Image<float, 3>;
using Smoother = itk::CLDiscreteGaussianImageFilter<Image>;
using Resampler = itk::CLResampleImageFilter<Image, Image>;

template <typename TFilter>
typename TFilter::Pointer
FilterOn(Backend backend, const Image * input)
{
  const auto filter = TFilter::New();
  filter->SetBackend(backend);
  filter->SetInput(input);
  return filter;
}

class Pipeline : public BackendTest
{
protected:
  Pipeline() { smoother->SetVariance(1.5); }

  const Extent            size{ 20, 18, 16 };
  const Image::Pointer    image = NoiseOn<Image>(random, size, Centred(size), 0, 100);
  const Smoother::Pointer smoother = FilterOn<Smoother>(GetParam(), image);
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(Pipeline);

TEST_P(Pipeline, AnAbortedFilterThrowsKeepsNoPixelsAndRunsAgain)
{
  const auto tag =
    smoother->AddObserver(itk::ProgressEvent(), [&](const itk::EventObject &) { smoother->AbortGenerateDataOn(); });
  EXPECT_THROW(smoother->Update(), itk::ProcessAborted);
  EXPECT_EQ(smoother->GetOutput()->GetBufferedRegion().GetNumberOfPixels(), 0);
  smoother->RemoveObserver(tag);
  smoother->Update();
  const auto stock = itk::DiscreteGaussianImageFilter<Image>::New();
  stock->SetInput(image);
  stock->SetVariance(1.5);
  stock->Update();
  EXPECT_TRUE(AllNear(ComponentsOf(smoother->GetOutput()), ComponentsOf(stock->GetOutput()), 1e-3));
}

TEST_P(Pipeline, ATransformOutputOutlivesALaterUpdateOfInformation)
{
  const auto registration = itk::CLImageRegistrationFilter<Image, Image>::New();
  const auto moved = FilterOn<Resampler>(GetParam(), smoother->GetOutput());
  moved->SetTransform(ToComposite<3>({ AffineMap::Translation({ 1, 0, 0 }) }));
  moved->SetOutputParametersFromImage(image);
  registration->SetBackend(GetParam());
  registration->SetTransformKind(TransformKind::Translation);
  registration->SetFixedImage(moved->GetOutput());
  registration->SetMovingImage(smoother->GetOutput());
  registration->Update();
  const Vector found = Mapped<3>(*registration->GetTransform(), {});
  EXPECT_NEAR(found[0], 1, 0.3);

  const auto resampler = FilterOn<Resampler>(GetParam(), smoother->GetOutput());
  resampler->SetTransformInput(registration->GetTransformOutput());
  resampler->SetOutputParametersFromImage(image);
  resampler->Update();
  EXPECT_EQ(Mapped<3>(*resampler->GetTransform(), {}), found);
}

TEST_P(Pipeline, APyramidWithFewerLevelsForgetsTheOthers)
{
  const auto pyramid = FilterOn<itk::CLMultiResolutionPyramidImageFilter<Image, Image>>(GetParam(), image);
  pyramid->SetNumberOfLevels(3);
  pyramid->GetDeviceOutput(2)->Update();
  pyramid->SetNumberOfLevels(2);
  pyramid->UpdateLargestPossibleRegion();
  EXPECT_EQ(pyramid->GetOutput(1)->GetBufferedRegion(), image->GetBufferedRegion());
}

TEST_P(Pipeline, AProgramExitsCleanlyWithFiltersAndDeviceImagesAlive)
{
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // ITK 5.2's own thread pool crashes now and then in a program that exits within moments of making it.
  const ScopedVariable threader("ITK_GLOBAL_DEFAULT_THREADER", "Platform");
  const auto           leaveThemAlive = [&]
  {
    static const Smoother::Pointer kept = smoother;
    std::thread([] { kept->GetDeviceOutput()->Update(); }).join();
    std::exit(kept->GetBackendUsed() == GetParam() ? 0 : 1);
  };
  EXPECT_EXIT(leaveThemAlive(), ::testing::ExitedWithCode(0), "");
}

TEST(LostDevice, LosesADeviceImageWhichTheNextUpdateMakesAgain)
{
  const Layer  layer;
  std::mt19937 random(1);
  const Extent size{ 20, 18, 16 };
  const auto   image = NoiseOn<Image>(random, size, Centred(size), 0, 100);
  const auto   first = FilterOn<Smoother>(Backend::OpenCL, image);
  const auto   second = FilterOn<Smoother>(Backend::OpenCL, nullptr);
  second->SetDeviceInput(first->GetDeviceOutput());
  second->Update();
  const std::vector<float> expected = ComponentsOf(second->GetOutput());

  second->Modified();
  layer.Arm(0, Fault::Lost);
  EXPECT_THROW(second->Update(), itk::ExceptionObject);
  layer.Disarm();
  second->Update();
  EXPECT_EQ(ComponentsOf(second->GetOutput()), expected);
  EXPECT_EQ(second->GetBackendUsed(), Backend::OpenCL);
}
} // namespace clreg::testing::CLREG_THIS_FILE
