#include "IO/ElastixParameters.h"

#include "Compute/Text.h"
#include "Elastix/ElastixKeys.h"
#include "IO/ElastixTransform.h"

#include <cmath>

namespace clreg
{
namespace
{
constexpr std::size_t MostKeys = 1000;

template <typename TValue>
TValue
Chosen(const ElastixFile &                   file,
       const std::string &                   key,
       const std::string &                   byDefault,
       const std::map<std::string, TValue> & choices)
{
  std::string names;
  for (const auto & [name, value] : choices)
  {
    if (Lowercase(name) == file.Choice(key, byDefault))
    {
      return value;
    }
    names += (names.empty() ? "" : ", ") + name;
  }
  file.Refuse(key, "must be one of " + names);
}

// Before anything is read, so that a misspelt key is named and not merely missed.
std::vector<std::string>
CheckSpelling(const ElastixFile & file)
{
  const std::vector<std::string> keys = file.UnreadKeys();
  std::vector<std::string>       warnings;
  if (keys.size() > MostKeys)
  {
    file.Refuse("has more than " + std::to_string(MostKeys) + " keys");
  }
  for (const std::string & key : keys)
  {
    if (Lowercase(key) == "transformparameters" || Lowercase(key) == "itktransformparameters")
    {
      file.Refuse("is a fitted transform, not a parameter file; it goes to --initial or -t");
    }
    const KeyMatch    match = NearestElastixKey(key);
    const std::string slip =
      key + " is not a known key" + (match.key.empty() ? "" : "; did you mean " + match.key + "?");
    if (!match.isExact && match.isHonoured)
    {
      file.Refuse(slip);
    }
    if (!match.isExact)
    {
      warnings.push_back(slip);
    }
  }
  return warnings;
}

void
CheckMeaning(const ElastixFile & file, const Image & fixed, const Image & moving, bool follows)
{
  Chosen<bool>(file, "Registration", "MultiResolutionRegistration",
               { { "MultiResolutionRegistration", true }, { "MultiMetricMultiResolutionRegistration", true } });
  for (const char * key : { "FixedImageDimension", "MovingImageDimension" })
  {
    if (file.Number(key).value_or(fixed.dimension) != fixed.dimension)
    {
      file.Refuse(key, "the images are " + std::to_string(fixed.dimension) + "-D");
    }
  }
  if (file.Choice("HowToCombineTransforms", "Compose") != "compose" && follows)
  {
    file.Refuse("HowToCombineTransforms", "transforms can only be composed");
  }
  const auto hasDirection = [](const Image & image)
  {
    const auto rows = image.view.indexToWorld.Orientation().rows;
    return rows[0][0] + rows[1][1] + rows[2][2] < 3 - 1e-9;
  };
  if (!file.Flag("UseDirectionCosines", true) && (hasDirection(fixed) || hasDirection(moving)))
  {
    file.Refuse("UseDirectionCosines", "the images' directions cannot be ignored");
  }
  if (file.Flag("UseCyclicTransform", false))
  {
    file.Refuse("UseCyclicTransform", "cyclic B-splines are not supported");
  }
  if (file.Number("PassiveEdgeWidth").value_or(0) != 0)
  {
    file.Refuse("PassiveEdgeWidth", "the edge of a B-spline cannot be held still");
  }
}

// The engine penalises gradients, not bending, so a weight carries over only as an order of magnitude.
void
ReadMetrics(const ElastixFile & file, ElastixParameters & parameters)
{
  const std::map<std::string, Metric> known{ { "advancedmattesmutualinformation", Metric::MutualInformation },
                                             { "normalizedmutualinformation", Metric::MutualInformation },
                                             { "advancednormalizedcorrelation", Metric::Correlation },
                                             { "advancedmeansquares", Metric::MeanSquares } };
  const bool                          areRelative = file.Flag("UseRelativeWeights", false);
  std::map<Metric, double>            imageWeights;
  int                                 imageMetrics = 0;
  double                              bending = 0;
  for (std::size_t n = 0; n < file.Words("Metric").size(); ++n)
  {
    const std::string name = file.Words("Metric")[n];
    const double      weight =
      file.Number("Metric" + std::to_string(n) + (areRelative ? "RelativeWeight" : "Weight")).value_or(1);
    if (const auto metric = known.find(Lowercase(name)); metric != known.end())
    {
      imageWeights[metric->second] += weight;
      ++imageMetrics;
    }
    else if (Lowercase(name) == "transformbendingenergypenalty")
    {
      bending += std::max(weight, 0.0) * (areRelative ? 20 : 1);
    }
    else
    {
      file.Refuse(
        "Metric",
        name.substr(0, 60) +
          " is not supported; mutual information, normalised correlation, mean squares and the bending penalty are");
    }
  }
  const auto heaviest = std::max_element(imageWeights.begin(), imageWeights.end(),
                                         [](const auto & a, const auto & b) { return a.second < b.second; });
  if (heaviest == imageWeights.end() || heaviest->second <= 0)
  {
    file.Refuse("Metric", "needs an image metric with a weight above 0");
  }
  // Given one pair, elastix takes every metric on it.
  if (imageMetrics > 1)
  {
    parameters.warnings.push_back("has " + std::to_string(imageMetrics) +
                                  " image metrics, as for several input images; the one pair is registered by " +
                                  NameOf(heaviest->first) + " alone, which has the most weight");
  }
  const bool isInformation = heaviest->first == Metric::MutualInformation;
  Stage &    stage = parameters.stage;
  stage.terms = { { NameOf(heaviest->first) } };
  if (stage.model == TransformKind::BSpline)
  {
    // A light penalty, since elastix's files rely on a coarse grid to keep the deformation smooth.
    stage.terms.push_back(
      { "diffusion", (1 + std::log10(1 + bending / heaviest->second)) * (isInformation ? 1 : 0.1) });
  }

  const int asked = file.Integer("NumberOfHistogramBins", MostBins, 1, 65536);
  const int bins = std::clamp(asked, FewestBins, MostBins);
  if (isInformation)
  {
    stage.terms.front().settings["bins"] = bins;
  }
  if (isInformation && bins != asked)
  {
    parameters.warnings.push_back("NumberOfHistogramBins: " + std::to_string(bins) + " are used in place of " +
                                  std::to_string(asked));
  }
}

// A vector for each level, from one value for each level or each of its axes. Otherwise the factors halve to 1.
std::vector<Vector>
FactorsOf(const std::vector<double> & values, int levels, int dimension, bool hasAxes)
{
  std::vector<Vector> factors(levels, { 1, 1, 1 });
  for (int level = 0; level < levels; ++level)
  {
    for (int axis = 0; axis < dimension; ++axis)
    {
      factors[level][axis] =
        values.empty() ? std::exp2(levels - 1 - level) : values[hasAxes ? level * dimension + axis : level];
    }
  }
  return factors;
}

void
ReadLevels(const ElastixFile & file, const Image & fixed, ElastixParameters & parameters)
{
  const int         levels = file.Integer("NumberOfResolutions", 3, 1, 16);
  const std::string key =
    file.Words("FixedImagePyramidSchedule").empty() ? "ImagePyramidSchedule" : "FixedImagePyramidSchedule";
  std::vector<double> shrinks = file.Numbers(key);
  if (!shrinks.empty() && static_cast<int>(shrinks.size()) < levels * fixed.dimension)
  {
    parameters.warnings.push_back(key + " lacks a value for each axis of each level, so the default is used");
    shrinks.clear();
  }
  const Vector spacing = fixed.view.indexToWorld.Scales();
  for (const Vector & shrink : FactorsOf(shrinks, levels, fixed.dimension, true))
  {
    double room = 1;
    for (int axis = 0; axis < fixed.dimension; ++axis)
    {
      room *= spacing[axis] * std::clamp(shrink[axis], 1.0, 1e6);
    }
    parameters.stage.levels.emplace_back().voxelSpacing = std::pow(room, 1.0 / fixed.dimension);
  }
}

void
ReadControlPoints(const ElastixFile & file, const Image & fixed, ElastixParameters & parameters)
{
  const bool isPhysical = !file.Words("FinalGridSpacingInPhysicalUnits").empty();
  if (isPhysical && !file.Words("FinalGridSpacingInVoxels").empty())
  {
    file.Refuse("gives the final grid spacing both in voxels and in physical units");
  }
  const std::string   key = isPhysical ? "FinalGridSpacingInPhysicalUnits" : "FinalGridSpacingInVoxels";
  std::vector<double> finest = file.Numbers(key);
  finest.resize(3, finest.empty() ? 16 : finest.front());
  const std::vector<double> factors = file.Numbers("GridSpacingSchedule");
  std::vector<Level> &      levels = parameters.stage.levels;
  if (!factors.empty() && factors.size() != levels.size() && factors.size() != levels.size() * fixed.dimension)
  {
    file.Refuse("GridSpacingSchedule", "needs a value for each level, or for each axis of each level");
  }
  const auto schedule =
    FactorsOf(factors, static_cast<int>(levels.size()), fixed.dimension, factors.size() > levels.size());
  for (std::size_t level = 0; level < levels.size(); ++level)
  {
    for (int axis = 0; axis < 3; ++axis)
    {
      levels[level].gridSpacing[axis] =
        schedule[level][axis] * finest[axis] * (isPhysical ? 1 : fixed.view.indexToWorld.Scales()[axis]);
      if (!std::isnormal(std::max(levels[level].gridSpacing[axis], 0.0)))
      {
        file.Refuse("needs grid spacings that are finite and above 0");
      }
    }
  }
  if (file.Integer("BSplineTransformSplineOrder", 3, 1, 3) != 3)
  {
    parameters.warnings.emplace_back("BSplineTransformSplineOrder: cubic B-splines are used");
  }
}

void
ReadOutput(const ElastixFile & file, ElastixParameters & parameters)
{
  const int splineOrder = file.Integer("FinalBSplineInterpolationOrder", 3, 0, 5);
  const int order = Chosen<int>(file, "ResampleInterpolator", "FinalBSplineInterpolator",
                                { { "FinalNearestNeighborInterpolator", 0 },
                                  { "FinalLinearInterpolator", 1 },
                                  { "FinalBSplineInterpolator", splineOrder },
                                  { "FinalBSplineInterpolatorFloat", splineOrder } });
  parameters.interpolation = order == 0   ? Interpolation::Nearest
                             : order == 1 ? Interpolation::Linear
                                          : Interpolation::BSpline;
  if (order > 1 && order != 3)
  {
    parameters.warnings.emplace_back("FinalBSplineInterpolationOrder: cubic interpolation is used");
  }
  parameters.outside = file.Number("DefaultPixelValue");
  std::map<std::string, std::optional<PixelType>> types;
  for (std::size_t type = 0; type < ElastixPixelTypes.size(); ++type)
  {
    const auto        pixel = static_cast<PixelType>(type);
    const std::string sized = (!IsInteger(pixel) ? "float"
                               : type % 2 == 0   ? "uint"
                                                 : "int") +
                              std::to_string(8 * BytesOf(pixel));
    types[ElastixPixelTypes[type]] = types[sized] = pixel;
  }
  parameters.type =
    file.Words("ResultImagePixelType").empty() ? std::nullopt : Chosen(file, "ResultImagePixelType", {}, types);
}
} // namespace

ElastixParameters
ReadElastixParameters(
  const ElastixFile & file, const std::string & name, const Image & fixed, const Image & moving, bool follows)
{
  ElastixParameters parameters;
  parameters.warnings = CheckSpelling(file);
  CheckMeaning(file, fixed, moving, follows);
  Stage & stage = parameters.stage;
  stage.name = name;
  stage.model = Chosen<TransformKind>(file, "Transform", {},
                                      { { "TranslationTransform", TransformKind::Translation },
                                        { "EulerTransform", TransformKind::Rigid },
                                        { "SimilarityTransform", TransformKind::Similarity },
                                        { "AffineTransform", TransformKind::Affine },
                                        { "AffineDTITransform", TransformKind::Affine },
                                        { "AffineLogTransform", TransformKind::Affine },
                                        { "BSplineTransform", TransformKind::BSpline },
                                        { "RecursiveBSplineTransform", TransformKind::BSpline } });
  ReadMetrics(file, parameters);
  ReadLevels(file, fixed, parameters);
  if (stage.model == TransformKind::BSpline)
  {
    ReadControlPoints(file, fixed, parameters);
  }
  else if (file.Flag("AutomaticTransformInitialization", false))
  {
    parameters.start = Chosen<StartKind>(file, "AutomaticTransformInitializationMethod", "GeometricalCenter",
                                         { { "GeometricalCenter", StartKind::Centres },
                                           { "CenterOfGravity", StartKind::Centroids },
                                           { "Origins", StartKind::Origins },
                                           { "GeometryTop", StartKind::Tops } });
  }
  ReadOutput(file, parameters);
  parameters.ignoredKeys = file.UnreadKeys();
  for (std::string & warning : parameters.warnings)
  {
    warning.insert(0, name + ": ");
  }
  return parameters;
}
} // namespace clreg
