#include "itkCLImageRegistrationFilter.h"
#include "itkCLResampleImageFilter.h"
#include "itkTestImages.h"

// Whole pipelines on the real images in Debian's packages.
namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Slice = itk::Image<float, 2>;
using Image = itk::Image<float, 3>;

class RegressionOnExamples : public BackendTest
{
protected:
  void
  SetUp() override
  {
    if (ExampleImage("BrainT1SliceBorder20.png").empty() || ExampleImage("ch2.nii.gz").empty())
    {
      GTEST_SKIP() << "needs the packages insighttoolkit5-examples and mricron-data, or CLREG_EXAMPLE_DATA";
    }
  }

  template <typename TImage>
  auto
  Registered(const itk::SmartPointer<TImage> & fixed, const itk::SmartPointer<TImage> & moving, TransformKind kind)
  {
    auto filter = itk::CLImageRegistrationFilter<TImage, TImage>::New();
    filter->SetBackend(GetParam());
    filter->SetFixedImage(fixed);
    filter->SetMovingImage(moving);
    filter->SetTransformKind(kind);
    filter->Update();
    EXPECT_EQ(filter->GetBackendUsed(), GetParam());
    return filter;
  }

  static Slice::Pointer
  Example(const std::string & name)
  {
    return ReadFloats<2>(ExampleImage("Brain" + name + ".png"));
  }

  // Over the brain, which lies in the middle of the slice.
  static double
  WorstError(const StockTransform<2> & transform, const AffineMap & truth)
  {
    double worst = 0;
    for (const Vector & point :
         { Vector{ 110, 128, 0 }, { 40, 128, 0 }, { 180, 128, 0 }, { 110, 40, 0 }, { 110, 216, 0 } })
    {
      worst = std::max(worst, Distance(Mapped(transform, point), truth(point)));
    }
    return Measured("worst error, pixels", worst);
  }
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(RegressionOnExamples);

TEST_P(RegressionOnExamples, AShiftIsRecoveredWithinAndAcrossContrasts)
{
  for (const char * fixed : { "T1SliceBorder20", "ProtonDensitySliceBorder20" })
  {
    const auto filter = Registered(Example(fixed), Example("ProtonDensitySliceShifted13x17y"), TransformKind::Rigid);
    EXPECT_LT(WorstError(*filter->GetTransform(), AffineMap::Translation({ 13, 17, 0 })), 0.2) << fixed;
  }
}

TEST_P(RegressionOnExamples, ARotationIsRecoveredWithinAndAcrossContrasts)
{
  // The rotation is ITK's stated one. The shift is where stock ITK's mean squares between the two PD slices is least.
  const AffineMap truth = AffineMap::Translation({ 13.0926, 15.9219, 0 }) * Rotation(10, { 0, 0, 1 }, { 110, 128, 0 });
  for (const char * fixed : { "T1SliceBorder20", "ProtonDensitySliceBorder20" })
  {
    const auto filter = Registered(Example(fixed), Example("ProtonDensitySliceR10X13Y17"), TransformKind::Rigid);
    EXPECT_LT(WorstError(*filter->GetTransform(), truth), 0.2) << fixed;
  }
}

TEST_P(RegressionOnExamples, AHeadIsResampledAsStockITKDoesAndTheDeformationRecovered)
{
  if (IsTooSlow())
  {
    GTEST_SKIP() << TooSlow;
  }
  const auto      head = ReadFloats<3>(ExampleImage("ch2.nii.gz"));
  const Extent    size{ 72, 86, 72 };
  const AffineMap grid = IndexToWorldOf<3>(*head) * AffineMap::Scaling({ 2.5, 2.5, 2.5 });
  const Vector    centre = grid({ 36, 43, 36 });
  const Chain     truth{ RandomSpline(random, size, grid, 14, 10), Rotation(7, { 1, 2, 0 }, centre) };
  const auto      resampler = itk::CLResampleImageFilter<Image, Image>::New();
  resampler->SetBackend(GetParam());
  resampler->SetInput(head);
  resampler->SetTransform(ToComposite<3>(truth));
  resampler->SetOutputParametersFromImage(Paint<Image>(size, grid, Texture));
  resampler->Update();
  EXPECT_EQ(resampler->GetBackendUsed(), GetParam());
  const Image::Pointer fixed = resampler->GetOutput();
  EXPECT_LE(
    CountDifferences(PixelsOf(fixed), PixelsOf(StockResample<3>(head, fixed, resampler->GetTransform(), 0)), 0.02),
    BorderVoxels);

  const auto filter = Registered(fixed, head, TransformKind::BSpline);
  double     meanError = 0;
  for (int n = 0; n < 500; ++n)
  {
    const Vector point{ centre[0] + Uniform(-45, 45), centre[1] + Uniform(-45, 45), centre[2] + Uniform(-45, 45) };
    meanError += Distance(Mapped<3>(*filter->GetTransform(), point), Through(truth, point)) / 500;
  }
  EXPECT_LT(meanError, 0.5);
  EXPECT_EQ(CountFolds<3>(*filter->GetTransform(), *fixed), 0);
}
} // namespace clreg::testing::CLREG_THIS_FILE
