#include "itkCLDiscreteGaussianImageFilter.h"
#include "itkCLDisplacementFieldJacobianDeterminantFilter.h"
#include "itkCLImageRegistrationFilter.h"
#include "itkCLMultiResolutionPyramidImageFilter.h"
#include "itkCLResampleImageFilter.h"
#include "itkCLSmoothingRecursiveGaussianImageFilter.h"
#include "itkCLTransformToDisplacementFieldFilter.h"
#include "itkTestTransforms.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Image = itk::Image<float, 3>;

class DeviceChain : public BackendTest
{
protected:
  DeviceChain()
  {
    first->SetInput(image);
    first->SetVariance(1.5);
    second->SetTransform(ToComposite<3>({ Rotation(10, { 1, 2, 3 }) }));
    second->SetOutputParametersFromImage(image);
    first->SetBackend(GetParam());
    second->SetBackend(GetParam());
    third->SetBackend(GetParam());
  }

  std::vector<float>
  ThroughHost()
  {
    second->SetInput(first->GetOutput());
    third->SetInput(second->GetOutput());
    return Result();
  }

  void
  ConnectDevices()
  {
    second->SetDeviceInput(first->GetDeviceOutput());
    third->SetDeviceInput(second->GetDeviceOutput());
  }

  std::vector<float>
  Result()
  {
    third->Update();
    return ComponentsOf(third->GetOutput());
  }

  /** Uploads and downloads of images since the last call, as a device would have them. */
  ::testing::AssertionResult
  Moved(std::size_t uploads, std::size_t downloads)
  {
    const Traffic     now = DeviceTraffic();
    const Traffic     then = std::exchange(traffic, now);
    const std::size_t scale = executor.OnDevice() ? 1 : 0;
    return ::testing::AssertionResult(now.imageUploads - then.imageUploads == scale * uploads &&
                                      now.imageDownloads - then.imageDownloads == scale * downloads)
           << now.imageUploads - then.imageUploads << " uploads and " << now.imageDownloads - then.imageDownloads
           << " downloads";
  }

  const Extent         size{ 33, 30, 21 };
  const Image::Pointer image = NoiseOn<Image>(random, size, Centred(size), 0, 100);
  Traffic              traffic = DeviceTraffic();

  itk::CLDiscreteGaussianImageFilter<Image>::Pointer           first = itk::CLDiscreteGaussianImageFilter<Image>::New();
  itk::CLResampleImageFilter<Image, Image>::Pointer            second = itk::CLResampleImageFilter<Image, Image>::New();
  itk::CLSmoothingRecursiveGaussianImageFilter<Image>::Pointer third =
    itk::CLSmoothingRecursiveGaussianImageFilter<Image>::New();
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(DeviceChain);

TEST_P(DeviceChain, ThreeFiltersMakeOneUploadAndOneDownload)
{
  const Traffic before = DeviceTraffic();
  ConnectDevices();
  const std::vector<float> chained = Result();
  EXPECT_TRUE(Moved(1, 1));
  const std::size_t bytes = executor.OnDevice() ? sizeof(float) * CountOf(size) : 0;
  EXPECT_EQ(traffic.downloadedBytes - before.downloadedBytes, bytes);
  EXPECT_LE(traffic.uploadedBytes - before.uploadedBytes, bytes + 1000);
  EXPECT_EQ((std::array{ first->GetBackendUsed(), second->GetBackendUsed(), third->GetBackendUsed() }),
            (std::array{ GetParam(), GetParam(), GetParam() }));
  EXPECT_EQ(second->GetDeviceOutput()->IsOnDevice(), executor.OnDevice());
  EXPECT_EQ(second->GetDeviceOutput()->GetOrigin(), image->GetOrigin());

  first->Modified();
  EXPECT_TRUE(ThroughHost() == chained);
  EXPECT_TRUE(Moved(3, 3));
}

TEST_P(DeviceChain, AHostOutputIsEmptyUntilItIsUpdatedAndNeverStale)
{
  int runs = 0;
  first->AddObserver(itk::StartEvent(), [&runs](const itk::EventObject &) { ++runs; });
  ConnectDevices();
  Result();
  Result();
  EXPECT_EQ(first->GetOutput()->GetBufferPointer(), nullptr);
  first->Update();
  EXPECT_EQ(ComponentsOf(first->GetOutput()).size(), static_cast<std::size_t>(CountOf(size)));
  Result();
  EXPECT_EQ(runs, 1);
  EXPECT_TRUE(Moved(1, 2));

  image->FillBuffer(7);
  image->Modified();
  EXPECT_NEAR(Result()[CountOf(size) / 2 + 16], 7, 1e-3);
  EXPECT_EQ(first->GetOutput()->GetBufferedRegion().GetNumberOfPixels(), 0U);
  first->Update();
  EXPECT_TRUE(AllNear(ComponentsOf(first->GetOutput()), std::vector(CountOf(size), 7), 1e-5));
  EXPECT_EQ(runs, 2);
}

TEST_P(DeviceChain, OnlyWhatChangedRunsAgain)
{
  ConnectDevices();
  Result();
  EXPECT_TRUE(Moved(1, 1));
  second->SetSize({ { 9, 8, 7 } });
  third->UpdateLargestPossibleRegion();
  EXPECT_TRUE(Moved(0, 1));
  const std::vector<float> chained = Result();
  EXPECT_EQ(chained.size(), 9U * 8 * 7);
  EXPECT_TRUE(ThroughHost() == chained);
}

TEST_P(DeviceChain, BackendsMayDifferAndAStockFallbackJoinsIn)
{
  const std::vector<float> expected = ThroughHost();
  ConnectDevices();
  second->SetBackend(GetParam() == Backend::CPU ? Backend::OpenCL : Backend::CPU);
  EXPECT_TRUE(AllNear(Result(), expected, 1e-3));

  second->SetInterpolator(itk::GaussianInterpolateImageFunction<Image>::New());
  const std::vector<float> throughStock = Result();
  EXPECT_EQ(second->GetBackendUsed(), Backend::ITK);
  EXPECT_EQ(second->GetOutput()->GetBufferPointer(), nullptr);
  second->Update();
  const Image::Pointer middle = second->GetOutput();
  middle->DisconnectPipeline();
  third->SetInput(middle);
  EXPECT_TRUE(Result() == throughStock);
  EXPECT_FALSE(AllNear(throughStock, expected, 1e-3));
}

TEST_P(DeviceChain, ADeviceImageOutlivesItsFilterAndAnEmptyOneIsAnError)
{
  ConnectDevices();
  const std::vector<float>                 expected = Result();
  const itk::CLDeviceImage<Image>::Pointer kept = second->GetDeviceOutput();
  kept->DisconnectPipeline();
  EXPECT_FALSE(second->GetDeviceOutput()->HasPixels());
  second = nullptr;
  first = nullptr;
  third->Modified();
  EXPECT_TRUE(Result() == expected);

  kept->ReleaseData();
  third->Modified();
  EXPECT_TRUE(ThrowsWith<itk::ExceptionObject>("no pixels", [&] { third->Update(); }));
}

TEST_P(DeviceChain, ReleasedDataIsMadeAgain)
{
  ConnectDevices();
  first->GetDeviceOutput()->ReleaseDataFlagOn();
  const std::vector<float> expected = Result();
  EXPECT_FALSE(first->GetDeviceOutput()->HasPixels());
  second->Modified();
  EXPECT_TRUE(Result() == expected);
}

TEST_P(DeviceChain, AFieldStaysOnTheBackendForItsDeterminant)
{
  using Field = itk::Image<itk::Vector<float, 3>, 3>;
  const auto field = itk::CLTransformToDisplacementFieldFilter<Field>::New();
  const auto determinant = itk::CLDisplacementFieldJacobianDeterminantFilter<Field>::New();
  field->SetBackend(GetParam());
  determinant->SetBackend(GetParam());
  field->SetTransform(ToComposite<3>({ AffineMap::Scaling({ 1.5, 1.5, 1.5 }) }));
  field->SetSize({ { 5, 5, 5 } });
  determinant->SetDeviceInput(field->GetDeviceOutput());
  determinant->Update();
  EXPECT_NEAR(determinant->GetOutput()->GetPixel({ { 2, 2, 2 } }), 3.375, 1e-6);
  EXPECT_TRUE(Moved(0, 1));
}

TEST_P(DeviceChain, APyramidLevelAndARegistrationJoinIn)
{
  const auto pyramid = itk::CLMultiResolutionPyramidImageFilter<Image, Image>::New();
  const auto registration = itk::CLImageRegistrationFilter<Image>::New();
  pyramid->SetBackend(GetParam());
  registration->SetBackend(GetParam());
  pyramid->SetInput(Paint<Image>(size, Centred(size), [](const Vector & p) { return Phantom(p, 13); }));
  first->SetInput(Paint<Image>(size, Centred(size),
                               [](const Vector & p) {
                                 return Phantom({ p[0] - 2, p[1], p[2] }, 13);
                               }));
  first->SetVariance(0.25);
  registration->SetTransformKind(TransformKind::Rigid);
  registration->SetDeviceInput(pyramid->GetDeviceOutput(1));
  registration->SetMovingDeviceInput(first->GetDeviceOutput());
  third->SetDeviceInput(registration->GetDeviceOutput());
  const std::vector<float> chained = Result();
  EXPECT_TRUE(Moved(2, 2)); // The coarse level has no device output.
  EXPECT_LT(Distance(Mapped<3>(*registration->GetTransform(), {}), { 2, 0, 0 }), 0.2);

  registration->SetFixedImage(pyramid->GetOutput(1));
  registration->SetMovingImage(first->GetOutput());
  EXPECT_TRUE(Result() == chained);
}

TEST_P(DeviceChain, CubicResamplingPrefiltersAndUploadsOnceForAnInput)
{
  second->SetInput(image);
  second->SetInterpolator(itk::BSplineInterpolateImageFunction<Image>::New());
  second->Update();
  const std::vector<float> original = ComponentsOf(image.GetPointer());
  image->FillBuffer(7); // Unseen without Modified(), as in stock ITK, unless the prefilter runs again.
  second->SetTransform(ToComposite<3>({}));
  second->Update();
  EXPECT_TRUE(Moved(1, 2));
  EXPECT_TRUE(AllNear(ComponentsOf(second->GetOutput()), original, 1e-3));

  image->Modified();
  second->Update();
  EXPECT_TRUE(Moved(1, 1));
  EXPECT_TRUE(AllNear(ComponentsOf(second->GetOutput()), std::vector(CountOf(size), 7), 1e-4));
}

TEST_P(DeviceChain, AGraftedOutputIsRightEachTime)
{
  const auto outer = Image::New();
  second->SetInput(image);
  second->SetTransform(ToComposite<3>({}));
  for (const float value : { 2.0F, 7.0F })
  {
    image->FillBuffer(value);
    image->Modified();
    second->GraftOutput(outer);
    second->Update();
    outer->Graft(second->GetOutput());
    EXPECT_EQ(ComponentsOf(outer.GetPointer()), std::vector(CountOf(size), value));
  }
  EXPECT_EQ(second->GetBackendUsed(), GetParam());
}
} // namespace clreg::testing::CLREG_THIS_FILE
