#include "Elastix/ElastixKeys.h"

#include "Compute/Text.h"

#include <numeric>
#include <sstream>
#include <vector>

namespace clreg
{
namespace
{
constexpr const char * HonouredKeys =
  "Registration Transform Metric Metric0Weight Metric0RelativeWeight UseRelativeWeights NumberOfResolutions "
  "ImagePyramidSchedule FixedImagePyramidSchedule FinalGridSpacingInPhysicalUnits FinalGridSpacingInVoxels "
  "GridSpacingSchedule NumberOfHistogramBins AutomaticTransformInitialization AutomaticTransformInitializationMethod "
  "HowToCombineTransforms UseDirectionCosines FixedImageDimension MovingImageDimension ResultImagePixelType "
  "DefaultPixelValue ResampleInterpolator FinalBSplineInterpolationOrder BSplineTransformSplineOrder "
  "UseCyclicTransform PassiveEdgeWidth";

// They set up elastix's own optimisers, samplers and files.
constexpr const char * IgnoredKeys =
  "FixedInternalImagePixelType MovingInternalImagePixelType FixedImagePyramid MovingImagePyramid "
  "MovingImagePyramidSchedule ImagePyramidRescaleSchedule ImagePyramidSmoothingSchedule Interpolator Resampler "
  "BSplineInterpolationOrder FixedImageBSplineInterpolationOrder Optimizer MaximumNumberOfIterations SP_a SP_alpha "
  "SP_c SP_gamma "
  "AutomaticParameterEstimation ASGDParameterEstimationMethod UseAdaptiveStepSizes MaximumStepLength "
  "MaximumStepLengthRatio MinimumStepLength MinimumGradientMagnitude RelaxationFactor SigmoidInitialTime SigmoidMax "
  "SigmoidMin SigmoidScale NumberOfGradientMeasurements NumberOfJacobianMeasurements NumberOfSamplesForExactGradient "
  "StepLength LineSearchValueTolerance LineSearchGradientTolerance GradientMagnitudeTolerance LBFGSUpdateAccuracy "
  "StopIfWolfeNotSatisfied MaximumNumberOfLineSearchIterations GenerateLineSearchIterations ValueTolerance "
  "AutomaticScalesEstimation Scales CenterOfRotation CenterOfRotationPoint ComputeZYX ImageSampler "
  "NumberOfSpatialSamples NewSamplesEveryIteration UseRandomSampleRegion SampleRegionSize SampleGridSpacing "
  "MaximumNumberOfSamplingAttempts CheckNumberOfSamples RequiredRatioOfValidSamples UseAllPixels RandomSeed ErodeMask "
  "ErodeFixedMask ErodeMovingMask NumberOfFixedHistogramBins NumberOfMovingHistogramBins FixedLimitRangeRatio "
  "MovingLimitRangeRatio FixedKernelBSplineOrder MovingKernelBSplineOrder UseFastAndLowMemoryVersion SubtractMean "
  "UseNormalization UseJacobianPreconditioning UseMultiThreadingForMetrics ShowExactMetricValue "
  "ExactMetricSampleGridSpacing FinalGridSpacing UpsampleGridOption WriteResultImage ResultImageFormat "
  "CompressResultImage WriteIterationInfo WriteResultImageAfterEachResolution WriteResultImageAfterEachIteration "
  "WritePyramidImagesAfterEachResolution WriteTransformParametersEachIteration WriteTransformParametersEachResolution "
  "OutputTransformParameterFileFormat ITKTransformOutputFileNameExtension WriteITKCompositeTransform "
  "WriteFinalTransformParameters UseBinaryFormatForTransformationParameters";

// Metric0Weight stands for the weight of any metric.
std::string
Normalized(const std::string & key)
{
  std::string normal;
  for (const char letter : Lowercase(key))
  {
    const bool isDigit = letter >= '0' && letter <= '9';
    if (!isDigit || normal.empty() || normal.back() != '0')
    {
      normal += isDigit ? '0' : letter;
    }
  }
  return normal;
}

// The fewest letters to add, drop, change or swap with a neighbour.
std::size_t
SlipsBetween(const std::string & a, const std::string & b)
{
  std::vector<std::vector<std::size_t>> slips(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(slips[0].begin(), slips[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i)
  {
    slips[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j)
    {
      slips[i][j] =
        std::min({ slips[i - 1][j] + 1, slips[i][j - 1] + 1, slips[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1) });
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
      {
        slips[i][j] = std::min(slips[i][j], slips[i - 2][j - 2] + 1);
      }
    }
  }
  return slips.back().back();
}
} // namespace

KeyMatch
NearestElastixKey(const std::string & word)
{
  const std::string normal = Normalized(word.substr(0, 64));
  KeyMatch          nearest;
  std::size_t       fewest = normal.size() < 8 ? 2 : 3;
  for (const char * keys : { HonouredKeys, IgnoredKeys })
  {
    std::istringstream list(keys);
    for (std::string key; list >> key;)
    {
      if (const std::size_t slips = SlipsBetween(normal, Normalized(key)); slips < fewest)
      {
        fewest = slips;
        nearest = { key, slips == 0, keys == HonouredKeys };
      }
    }
  }
  return nearest;
}
} // namespace clreg
