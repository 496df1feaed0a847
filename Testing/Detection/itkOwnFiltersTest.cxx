#include "itkCLCellDetectionFilter.h"
#include "itkCLCropAndResizeImageFilter.h"
#include "itkCLGICOVImageFilter.h"
#include "itkCLHistogramEqualizationImageFilter.h"
#include "itkCLImageToHistogramFilter.h"
#include "itkCLScalarArithmeticImageFilter.h"
#include "itkTestTransforms.h"

// The filters that have no stock class, as parts of pipelines.
namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Slice = itk::Image<float, 2>;
using Arithmetic = itk::CLScalarArithmeticImageFilter<Slice>;
using Cropper = itk::CLCropAndResizeImageFilter<Slice>;
using Detector = itk::CLCellDetectionFilter<Slice>;

class OwnFilters : public BackendTest
{
protected:
  template <typename TFilter>
  static typename TFilter::Pointer
  New()
  {
    auto filter = TFilter::New();
    filter->SetBackend(GetParam());
    return filter;
  }

  Slice::Pointer
  DiscAt(const Vector & centre)
  {
    auto image = Paint<Slice>({ 120, 100, 1 }, AffineMap::Scaling({ 0.5, 0.5, 1 }),
                              [&](const Vector & p) { return (Distance(p, centre) < 6 ? 100 : 0) + Uniform(0, 5); });
    StartAt(*image, { 3, -2, 0 });
    return image;
  }
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(OwnFilters);

TEST_P(OwnFilters, AChainFromArithmeticToCellsUploadsEachImageOnce)
{
  const Traffic before = DeviceTraffic();
  const auto    negated = New<Arithmetic>();
  negated->SetInput(DiscAt({ 30, 22, 0 }));
  negated->SetOperation(Operation::SubtractFrom);
  negated->SetValue(200);
  const auto crop = New<Cropper>();
  crop->SetInput(0, DiscAt({ 5, 5, 0 }));
  crop->SetDeviceInput(1, negated->GetDeviceOutput());
  crop->AddBox(0, { 0, 0 }, { 1, 1 });
  const unsigned int flipped = crop->AddBox(1, { 0.9, 0.1 }, { 0.1, 0.9 });
  crop->SetSize({ 96, 80 });
  const auto equalized = New<itk::CLHistogramEqualizationImageFilter<Slice>>();
  equalized->SetDeviceInput(crop->GetDeviceOutput(flipped));
  equalized->AdaptiveOn();
  equalized->SetNumberOfTiles({ 1, 1 });
  const auto detector = New<Detector>();
  detector->SetDeviceInput(equalized->GetDeviceOutput());
  detector->SetPolarity(Polarity::Dark);
  detector->Update();

  ASSERT_EQ(detector->GetOutput()->GetNumberOfPoints(), 1);
  EXPECT_LT(Distance(VectorOf(detector->GetOutput()->GetPoint(0)), { 30, 22, 0 }), 0.5);
  EXPECT_NEAR(detector->GetOutput()->GetPointData()->ElementAt(0).radius, 6, 0.6);
  const auto histogram = New<itk::Statistics::CLImageToHistogramFilter<Slice>>();
  histogram->SetDeviceInput(equalized->GetDeviceOutput());
  histogram->Update();
  EXPECT_EQ(histogram->GetOutput()->GetTotalFrequency(), 96 * 80);
  for (const Backend used : { negated->GetBackendUsed(), crop->GetBackendUsed(), equalized->GetBackendUsed(),
                              detector->GetBackendUsed(), histogram->GetBackendUsed() })
  {
    EXPECT_EQ(used, GetParam());
  }
  EXPECT_EQ(DeviceTraffic().imageUploads - before.imageUploads, executor.OnDevice() ? 2 : 0);
  EXPECT_EQ(DeviceTraffic().imageDownloads - before.imageDownloads, executor.OnDevice() ? 1 : 0);
}

TEST_P(OwnFilters, ADetectorRunsFrameByFrameInTheSameMemoryAndAgreesWithTheScore)
{
  const auto  detector = New<Detector>();
  std::size_t held = 0;
  detector->SetRadii(4, 10); // The 8 and 20 pixels that the score has by default.
  for (const double x : { 20, 25, 30, 35 })
  {
    detector->SetInput(DiscAt({ x, 22, 0 }));
    detector->Update();
    ASSERT_EQ(detector->GetOutput()->GetNumberOfPoints(), 1);
    EXPECT_LT(Distance(VectorOf(detector->GetOutput()->GetPoint(0)), { x, 22, 0 }), 0.5);
    const MemoryUse use = executor.OnDevice() ? DeviceMemoryUse() : HostMemoryUse();
    EXPECT_TRUE(x < 30 || use.inUse + use.idle == held);
    held = use.inUse + use.idle;
  }
  const auto time = detector->GetOutput()->GetUpdateMTime();
  detector->Update();
  EXPECT_EQ(detector->GetOutput()->GetUpdateMTime(), time);

  const auto gicov = New<itk::CLGICOVImageFilter<Slice>>();
  gicov->SetInput(detector->GetInput());
  gicov->Update();
  const auto centre = gicov->GetOutput()->TransformPhysicalPointToIndex(detector->GetOutput()->GetPoint(0));
  EXPECT_EQ(gicov->GetOutput()->GetPixel(centre), detector->GetOutput()->GetPointData()->ElementAt(0).score);
  EXPECT_EQ(gicov->GetRadiusOutput()->GetPixel(centre), detector->GetOutput()->GetPointData()->ElementAt(0).radius);
}

TEST_P(OwnFilters, CropsFollowNewBoxesAndSizesAndKeepChannels)
{
  using Colours = itk::VectorImage<unsigned char, 2>;
  const auto image = NoiseOn<Colours>(random, { 9, 7, 1 }, {}, 0, 255, 5);
  const auto crop = New<itk::CLCropAndResizeImageFilter<Colours>>();
  crop->SetInput(0, image);
  EXPECT_TRUE(ThrowsWith<itk::ExceptionObject>("no boxes", [&] { crop->Update(); }));
  for (int box = 0; box < 3; ++box)
  {
    crop->AddBox(0, { 0, 0 }, { 0.5, 0.5 });
  }
  EXPECT_TRUE(ThrowsWith<itk::ExceptionObject>("output size", [&] { crop->Update(); }));
  crop->SetSize({ 20, 20 });
  crop->GetOutput(2)->Update();
  EXPECT_EQ(ComponentsOf(crop->GetOutput(2)), ComponentsOf(crop->GetOutput(0)));
  crop->ClearBoxes();
  crop->AddBox(0, itk::Point<float, 2>(0.0F), itk::Point<float, 2>(1.0F));
  crop->SetSize({ 9, 7 });
  crop->Update();
  EXPECT_TRUE(AllNear(ComponentsOf(crop->GetOutput()), ComponentsOf(image.GetPointer()), 0));
}

TEST_P(OwnFilters, ArithmeticWorksInPlaceAndOnAMaskedPiece)
{
  const auto image = Paint<Slice>({ 4, 2, 1 }, {}, [](const Vector & p) { return p[0] + 4 * p[1]; });
  const auto piece = New<Arithmetic>();
  piece->SetInput(image);
  piece->SetValue(10);
  piece->SetMaskImage(image);
  piece->GetOutput()->SetRequestedRegion({ { 0, 0 }, { 2, 2 } });
  piece->Update();
  EXPECT_EQ(ComponentsOf(piece->GetOutput()), (std::vector<float>{ 0, -9, -6, -5 }));

  const float * buffer = image->GetBufferPointer();
  const auto    inPlace = New<Arithmetic>();
  inPlace->SetInput(image);
  inPlace->InPlaceOn();
  EXPECT_TRUE(ThrowsWith<itk::ExceptionObject>("values", [&] { inPlace->Update(); }));
  inPlace->SetValue(1);
  inPlace->Update();
  EXPECT_EQ(inPlace->GetBackendUsed(), GetParam());
  EXPECT_EQ(inPlace->GetOutput()->GetBufferPointer(), buffer);
  EXPECT_EQ(ComponentsOf(inPlace->GetOutput()), (std::vector<float>{ -1, 0, 1, 2, 3, 4, 5, 6 }));
}
} // namespace clreg::testing::CLREG_THIS_FILE
