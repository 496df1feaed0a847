#include "Command.h"
#include "IO/TransformFile.h"
#include "RealData.h"
#include "itkGDCMImageIO.h"
#include "itkGDCMSeriesFileNames.h"
#include "itkImageSeriesReader.h"
#include "itkNiftiImageIO.h"

#include <nlohmann/json.hpp>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
class RegressionOnFiles : public RealDataTest
{
protected:
  // The mean landmark error, or NaN with the cause in `errors`.
  double
  LungWith(const std::vector<std::string> & files)
  {
    std::vector<std::string> arguments{ "register",
                                        File("lung/fixed.nii.gz"),
                                        File("lung/moving.nii.gz"),
                                        "-o",
                                        folder.path,
                                        "--backend",
                                        NameOf(GetParam()),
                                        "--fixed-points",
                                        File("lung/fixed_points.txt"),
                                        "--moving-points",
                                        File("lung/moving_points.txt") };
    for (const std::string & file : files)
    {
      arguments.insert(arguments.end(), { "--parameters", File("elastix/parameters/" + file + ".txt") });
    }
    const Outcome outcome = RunClreg(arguments);
    errors = outcome.errors;
    if (outcome.status != 0)
    {
      return NAN;
    }
    const auto   report = nlohmann::json::parse(ContentsOf(folder / "report.json"));
    const double error = report["landmark_error"]["after"]["mean"];
    EXPECT_EQ(report["backend"], NameOf(GetParam()));
    std::cout << "Measured lung error with " << files.front() << (files.size() > 1 ? " and more: " : ": ") << error
              << '\n';
    return error;
  }

  template <typename TImage>
  static void
  ExpectSame(const Image & ours, const TImage & stock)
  {
    const auto * pixels = stock.GetBufferPointer();
    EXPECT_TRUE(
      AllNear(NumbersOf(ours), std::vector(pixels, pixels + stock.GetBufferedRegion().GetNumberOfPixels()), 0));
    const auto point = stock.template TransformIndexToPhysicalPoint<double>(stock.GetBufferedRegion().GetUpperIndex());
    const Extent size = ExtentOf(ours.view.region.size);
    EXPECT_LT(
      Distance(ours.view.indexToWorld({ size.x - 1.0, size.y - 1.0, size.z - 1.0 }), { point[0], point[1], point[2] }),
      1e-3);
  }

  const ScratchFolder folder;
  std::string         errors;
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(RegressionOnFiles);

TEST_P(RegressionOnFiles, DicomReadsAsInStockITK)
{
  const auto names = itk::GDCMSeriesFileNames::New();
  names->SetDirectory(File("dicom"));
  const auto reader = itk::ImageSeriesReader<itk::Image<float, 3>>::New();
  reader->SetImageIO(itk::GDCMImageIO::New());
  reader->SetFileNames(names->GetInputFileNames());
  reader->Update();
  ExpectSame(ReadImage(File("dicom"), Channels::Keep), *reader->GetOutput());
}

TEST_P(RegressionOnFiles, ObliqueBigEndianAndFourDimensionalFilesPassThroughApply)
{
  for (const std::string name :
       { "anatomical.nii", "ax_asc_35sl_6.nii", "cor_asc_35sl_16.nii", "sag_asc_35sl_22.nii", "example4d.nii.gz" })
  {
    const std::string file = File("orientation/" + name);
    ASSERT_EQ(
      RunClreg({ "apply", file, "-r", file, "-o", folder / "copy.nii", "--backend", NameOf(GetParam()) }).errors, "");
    const auto reader = itk::ImageFileReader<itk::Image<float, 4>>::New();
    reader->SetImageIO(itk::NiftiImageIO::New());
    reader->SetFileName(file);
    reader->Update();
    ExpectSame(ReadSeries(folder / "copy.nii", Channels::Keep), *reader->GetOutput());
  }
  const Image second = ReadSeries(File("orientation/example_nifti2.nii.gz"), Channels::Keep);
  EXPECT_EQ(second.volumes, 2);
  EXPECT_LT(Distance(second.view.indexToWorld.Scales(), { 2, 2, 2.2 }), 1e-5);
}

TEST_P(RegressionOnFiles, AnElastixResultMapsPointsAsTransformixDid)
{
  const Chain               chain = ReadTransforms({ File("elastix/lung-result/TransformParameters.1.txt") }, 3).chain;
  const std::vector<Vector> points = PointsIn("lung/fixed_points.txt");
  const std::vector<Vector> mapped = PointsIn("elastix/lung-result/mapped_fixed_points.txt");
  ASSERT_EQ(points.size(), 51);
  for (std::size_t n = 0; n < points.size(); ++n)
  {
    EXPECT_LT(Distance(Through(chain, points[n]), mapped.at(n)), 0.01);
  }
}

TEST_P(RegressionOnFiles, TheDefaultElastixFilesRegisterLung)
{
  if (IsTooSlow())
  {
    GTEST_SKIP() << TooSlow;
  }
  EXPECT_LE(LungWith({ "default__Parameters_Affine", "default__Parameters_BSpline" }), 1.58);
}

TEST_P(RegressionOnFiles, EachPublishedParameterFileRunsOrIsRefused)
{
  if (executor.OnDevice() && !IsOnGPU())
  {
    GTEST_SKIP() << "this takes too long on an OpenCL device that is no GPU";
  }
  // The errors of elastix 5.0.1 with each file alone. It cannot run Par0008 without a mask, so those have
  // the errors of its default files.
  for (const auto & [file, peer] : { std::pair("default__Parameters_Translation", 8.002),
                                     { "default__Parameters_Rigid", 7.920 },
                                     { "default__Parameters_Affine", 6.195 },
                                     { "default__Parameters_BSpline", 1.529 },
                                     { "Par0008__Parameters.Par0008.affine", 6.195 },
                                     { "Par0008__Parameters.Par0008.elastic", 1.529 },
                                     { "Par0009__Parameters.Par0009.affine", 6.320 },
                                     { "Par0009__Parameters.Par0009.elastic", 28.891 },
                                     { "Par0011__Parameters.Par0011.affine", 5.922 },
                                     { "Par0011__Parameters.Par0011.bspline1_s", 2.031 },
                                     { "Par0011__Parameters.Par0011.bspline2_s", 1.465 },
                                     { "Par0023__Rigid", 7.991 },
                                     { "Par0023__Deformable", 1.606 },
                                     { "Par0044__Par0044NonRigid", 1.687 },
                                     { "Par0064__Par0064_rigid", 8.212 } })
  {
    EXPECT_LE(LungWith({ file }), 1.1 * peer) << errors;
  }
  EXPECT_TRUE(std::isnan(LungWith({ "Par0025__Par0025bspline" })));
  EXPECT_NE(errors.find("too fine to hold"), std::string::npos) << errors;
}
} // namespace clreg::testing::CLREG_THIS_FILE
