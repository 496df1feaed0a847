#include "IO/ElastixParameters.h"
#include "BackendTest.h"
#include "Painted.h"
#include "clregErrors.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
const std::string Basics = "(Transform \"BSplineTransform\")\n(Metric \"AdvancedMeanSquares\")\n";

ElastixParameters
Read(const std::string & text)
{
  const Image        image = Painted({ 4, 4, 4 }, Rotation(30, { 0, 0, 1 }) * AffineMap::Scaling({ 1, 2, 4 }), Texture);
  std::istringstream stream(text);
  return ReadElastixParameters(ElastixFile(stream, "p.txt"), "p.txt", image, image, true);
}
} // namespace

TEST(ElastixParameterFiles, DescribeAStageAndItsOutput)
{
  const ElastixParameters read = Read(R"((Transform "BSplineTransform")
    (Registration "MultiMetricMultiResolutionRegistration")
    (Metric "AdvancedMattesMutualInformation" "TransformBendingEnergyPenalty") (Metric0Weight 2) (Metric1Weight 18)
    (NumberOfResolutions 2) (ImagePyramidSchedule 8 4 2 1 1 1) (NumberOfHistogramBins 16 24)
    (FinalGridSpacingInVoxels 5) (GridSpacingSchedule 3 1)
    (ResultImagePixelType "unsigned short") (FinalBSplineInterpolationOrder 0) (DefaultPixelValue 7)
    (Optimizer "AdaptiveStochasticGradientDescent") (SP_a 1) (SP_A 2) (Colour "blue"))");
  const Stage &           stage = read.stage;
  EXPECT_EQ(stage.model, TransformKind::BSpline);
  ASSERT_EQ(stage.terms.size(), 2);
  EXPECT_EQ(stage.terms[0].name, "mi");
  EXPECT_EQ(stage.terms[0].settings.at("bins"), 24);
  EXPECT_EQ(stage.terms[1].name, "diffusion");
  EXPECT_DOUBLE_EQ(stage.terms[1].weight, 2);
  ASSERT_EQ(stage.levels.size(), 2);
  EXPECT_NEAR(stage.levels[0].voxelSpacing, 8, 1e-9);
  EXPECT_LT(Distance(stage.levels[0].gridSpacing, { 15, 30, 60 }), 1e-9);
  EXPECT_LT(Distance(stage.levels[1].gridSpacing, { 5, 10, 20 }), 1e-9);
  EXPECT_EQ(read.type, PixelType::UInt16);
  EXPECT_EQ(read.interpolation, Interpolation::Nearest);
  EXPECT_EQ(read.outside, 7);
  EXPECT_EQ(read.ignoredKeys, (std::vector<std::string>{ "SP_A", "Colour", "Optimizer", "SP_a" }));
  EXPECT_EQ(read.warnings, std::vector<std::string>{ "p.txt: Colour is not a known key" });
}

TEST(ElastixParameterFiles, ReadTheSameHoweverTheyWereSaved)
{
  for (const char * text :
       { "(Transform \"EulerTransform\")\n(Metric \"AdvancedMeanSquares\")\n(NumberOfResolutions "
         "1)\n(ImagePyramidSchedule 2 2 2)",
         "\357\273\277My settings\r\n\r\n ( transform  \"eulertransform\" ) // (Transform "
         "\"x\")\r\n(METRIC\tAdvancedMeanSquares);\r\n"
         "(NumberOfResolutions 1.0)(ImagePyramidSchedule 2, 2; 2e0)\r\n(NumberOfResolutions 1.0)\r\n" })
  {
    const Stage stage = Read(text).stage;
    EXPECT_EQ(stage.model, TransformKind::Rigid);
    EXPECT_EQ(stage.terms.at(0).name, "mse");
    ASSERT_EQ(stage.levels.size(), 1);
    EXPECT_NEAR(stage.levels[0].voxelSpacing, 4, 1e-9);
  }
}

TEST(ElastixParameterFiles, WhatWouldChangeTheMeaningIsRefused)
{
  for (const auto & [text, words] : std::vector<std::pair<std::string, std::string>>{
         { Basics + "(NumberOfResolutoins 2)",
           "NumberOfResolutoins is not a known key; did you mean NumberOfResolutions?" },
         { "(Tranform \"EulerTransform\")", "Tranform" },
         { "(Transform \"SplineKernelTransform\")", "SplineKernelTransform" },
         { "(Transform \"EulerTransform\")\n(Metric \"AdvancedKappaStatistic\")",
           "AdvancedKappaStatistic is not supported" },

         { Basics + "(HowToCombineTransforms \"Add\")", "composed" },
         { Basics + "(UseDirectionCosines \"false\")", "directions" },
         { Basics + "(FixedImageDimension 2)", "3-D" },
         { Basics + "(GridSpacingSchedule 2 1)", "each level" },
         { Basics + "(FinalGridSpacingInVoxels 0)", "above 0" },
         { Basics + "(NumberOfResolutions 1e9)", "from 1 to 16" },
         { Basics + "(DefaultPixelValue nan)", "'nan' is not a finite number" },
         { Basics + "(FinalGridSpacingInPhysicalUnits 2,5)", "line 3 has a comma" },
         { Basics + "(DefaultPixelValue 0", "line 3 lacks a closing" },
         { Basics + "DefaultPixelValue 0)", "line 3 is not of the form" },
         { Basics + "(Metric \"Other\")", "line 3 gives Metric again" },
         { Basics + "(TransformParameters 1)", "fitted transform" },
         { "", "no entry" } })
  {
    EXPECT_TRUE(ThrowsWith<InputError>(words, [text = text] { Read(text); })) << words;
  }
  EXPECT_NE(
    Read("(Transform EulerTransform)(Metric AdvancedMeanSquares AdvancedNormalizedCorrelation)(Metric1Weight 2)")
      .warnings.at(0)
      .find("by ncc alone"),
    std::string::npos);
  EXPECT_NE(Read(Basics + "(MaximumNumberOfIteration 5)").warnings.at(0).find("MaximumNumberOfIterations?"),
            std::string::npos);
}

TEST(ElastixParameterFiles, DamageGivesAStageOrAnInputError)
{
  std::mt19937 random(7); // NOLINT(cert-msc51-cpp): tests repeat.
  int          refused = 0;
  for (int trial = 0; trial < 300; ++trial)
  {
    std::string text = Basics + "(NumberOfResolutions 2)\n(GridSpacingSchedule 2 1) // control points\n";
    text[random() % text.size()] = "()\"/ \n,0-x"[random() % 10];
    try
    {
      EXPECT_FALSE(Read(text).stage.levels.empty());
    }
    catch (const InputError &)
    {
      ++refused;
    }
  }
  EXPECT_GT(refused, 150);
}
} // namespace clreg::testing::CLREG_THIS_FILE
