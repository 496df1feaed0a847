#include "BackendTest.h"
#include "Painted.h"
#include "clregErrors.h"
#include "clregRegistration.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
Level
LevelAt(double voxelSpacing, const Vector & gridSpacing = {})
{
  Level level;
  level.voxelSpacing = voxelSpacing;
  level.gridSpacing = gridSpacing;
  return level;
}

constexpr Extent SliceSize{ 112, 112, 1 };
constexpr Extent VolumeSize{ 44, 40, 34 };

// Neither rising nor falling with the phantom, and 0 outside it.
double
OtherContrast(double value)
{
  return std::abs(std::sin(5.5 * value));
}

class HardCases : public BackendTest
{
protected:
  void
  Fit(const Image & fixed, const Image & moving)
  {
    settings.dimension = fixed.dimension;
    result = Register(execution, { fixed.View(), {}, "fixed", {} }, { moving.View(), {}, "moving", {} }, settings,
                      fixed.Blank(PixelType::Float32).view);
    EXPECT_EQ(result.report.backend.used, GetParam());
  }

  // The mean over a box about `centre`.
  double
  Error(const Chain & truth, const Vector & reach, const Vector & centre = {})
  {
    double sum = 0;
    for (int n = 0; n < 100; ++n)
    {
      const Vector point{ centre[0] + reach[0] * Uniform(-1, 1), centre[1] + reach[1] * Uniform(-1, 1),
                          centre[2] + reach[2] * Uniform(-1, 1) };
      sum += Distance(Through(result.transform, point), Through(truth, point));
    }
    return sum / 100;
  }

  bool
  Warns(const std::string & words) const
  {
    return std::any_of(result.report.warnings.begin(), result.report.warnings.end(),
                       [&](const std::string & warning) { return warning.find(words) != std::string::npos; });
  }

  static Image
  Slice(
    const Chain & chain, const std::function<double(double)> & contrast = [](double value) { return value; })
  {
    return Painted(SliceSize, Centred(SliceSize),
                   [&](const Vector & p) { return contrast(Phantom(Through(chain, p), 48)); });
  }

  static Image
  Volume(const Chain & chain, Extent size = VolumeSize, const AffineMap & grid = Centred(VolumeSize, { 1.5, 1.5, 1.5 }))
  {
    return Painted(size, grid, [&](const Vector & p) { return Phantom(Through(chain, p), 28); });
  }

  const Chain          bend{ RandomSpline(random, SliceSize, Centred(SliceSize), 28, 6) };
  const Vector         inSlice{ 25, 20, 0 };
  RegistrationSettings settings;
  RegistrationResult   result;
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(HardCases);

TEST_P(HardCases, AutoPicksTheMetricFromTheContrasts)
{
  Fit(Slice(bend), Slice({}, [](double value) { return 500 * std::sqrt(value) - 80; }));
  EXPECT_EQ(result.report.metric, Metric::LocalCorrelation);
  EXPECT_LT(Error(bend, inSlice), 0.5);
  Fit(Slice(bend), Slice({}, OtherContrast));
  EXPECT_EQ(result.report.metric, Metric::MutualInformation);
  EXPECT_EQ(result.report.warnings, std::vector<std::string>());
  const double deformed = Error(bend, inSlice);
  settings.transform = TransformKind::Affine;
  Fit(Slice(bend), Slice({}, OtherContrast));
  EXPECT_LT(deformed, Error(bend, inSlice) / 2);
}

TEST_P(HardCases, ATextureTooFineForTheCoarseLevelsDoesNotSlipByAPeriod)
{
  const auto slice = [](const Chain & chain)
  {
    const Extent size{ 256, 256, 1 };
    return Painted(size, Centred(size, { 2, 2, 1 }), [&](const Vector & p) { return Phantom(Through(chain, p), 230); });
  };
  const Chain rotation{ AffineMap::Translation({ 3, -2, 0 }) * Rotation(6, { 0, 0, 1 }) };
  Fit(slice(rotation), slice({}));
  EXPECT_LT(Error(rotation, { 120, 100, 0 }), 0.3);
  EXPECT_EQ(result.report.warnings, std::vector<std::string>());

  // Levels that the caller chose are kept.
  settings.initial = rotation;
  settings.plan.stages = { { TransformKind::BSpline,
                             { { "lncc" }, { "diffusion", 0.25 } },
                             { LevelAt(32, { 96, 96, 96 }), LevelAt(16, { 48, 48, 48 }) } } };
  Fit(slice(rotation), slice({}));
  EXPECT_TRUE(Warns("the deformation made the match worse"));
}

TEST_P(HardCases, EveryMetricRemovesMostOfWhatAffineLeaves)
{
  settings.transform = TransformKind::Affine;
  Fit(Slice(bend), Slice({}));
  const double left = Error(bend, inSlice);
  settings.transform = TransformKind::BSpline;
  for (const Metric metric : { Metric::MutualInformation, Metric::LocalCorrelation, Metric::Correlation,
                               Metric::MeanSquares, Metric::SelfSimilarity })
  {
    settings.metric = metric;
    Fit(Slice(bend), Slice({}, [=](double value) { return metric == Metric::SelfSimilarity ? 1 - value : value; }));
    EXPECT_EQ(result.report.metric, metric);
    EXPECT_LT(Error(bend, inSlice), left / 2) << metric;
  }
}

TEST_P(HardCases, EachLinearKindKeepsToItsForm)
{
  const AffineMap truth =
    AffineMap::Translation({ 3, -2, 1 }) * Rotation(8, { 1, 2, 3 }) * AffineMap::Scaling({ 1.1, 1.1, 1.1 });
  settings.transform = TransformKind::Similarity;
  for (const Metric metric : { Metric::Auto, Metric::Correlation, Metric::MeanSquares })
  {
    settings.metric = metric;
    Fit(Volume({ truth }), Volume({}));
    EXPECT_LT(Error({ truth }, { 12, 12, 12 }), 0.15) << metric;
    const Vector scales = LinearPartOf(result.transform).Scales();
    EXPECT_NEAR(scales[0], scales[2], 1e-12);
  }
  settings.transform = TransformKind::Translation;
  Fit(Volume({ truth }), Volume({}));
  EXPECT_LT(Distance(LinearPartOf(result.transform).WithoutOffset()({ 1, 2, 3 }), { 1, 2, 3 }), 1e-6);
}

TEST_P(HardCases, TheSearchFindsLargeRotationsAndWrongHeaders)
{
  settings.transform = TransformKind::Rigid;
  for (const AffineMap & rotation :
       { Rotation(180, { 1, 0, 0 }), Rotation(120, { 1, 1, 1 }), Rotation(60, { -2, 1, 3 }) })
  {
    Image           moving = Volume({});
    const AffineMap truth = AffineMap::Translation({ 80, -200, 30 }) * rotation;
    moving.view.indexToWorld = truth * moving.view.indexToWorld;
    Fit(Volume({}), moving);
    EXPECT_LT(Error({ truth }, { 12, 12, 12 }), 0.1);
  }
  const AffineMap inPlane = Rotation(140, { 0, 0, 1 });
  Fit(Slice({ inPlane }), Slice({}, OtherContrast));
  EXPECT_LT(Error({ inPlane }, inSlice), 0.2);
}

TEST_P(HardCases, APartWithAWrongOriginFindsItsPlace)
{
  constexpr Extent size{ 44, 40, 14 };
  const AffineMap  truth = AffineMap::Translation({ -300, 0, 10 });
  settings.transform = TransformKind::Rigid;
  Fit(Volume({ truth }, size, AffineMap::Translation({ 300, 0, 0 }) * Centred(size, { 1.5, 1.5, 1.5 })), Volume({}));
  EXPECT_LT(Error({ truth }, { 10, 10, 4 }, { 300, 0, 0 }), 0.2);
}

TEST_P(HardCases, ThickSlicesAndThinSlabsWork)
{
  const AffineMap truth = AffineMap::Translation({ 2, -3, 0.5 }) * Rotation(5, { 0, 0, 1 });
  for (const auto & [slices, step] : { std::pair(8, 6.0), { 3, 3.0 } })
  {
    const Extent size{ 64, 56, slices };
    const Image  thick = Volume({ truth }, size, Centred(size, { 1, 1, step }));
    Fit(thick, Volume({}));
    EXPECT_LT(Error({ truth }, { 12, 12, 2 }), 0.6) << slices;
    Fit(Volume({}), thick);
    EXPECT_LT(Error({ truth.Inverse() }, { 12, 12, 2 }), 0.6) << slices;
  }
}

TEST_P(HardCases, QualitySmoothnessAndGridSpacingTakeEffect)
{
  const auto fit = [&]
  {
    Fit(Slice(bend), Slice({}));
    return Error(bend, inSlice);
  };
  const double      usual = fit();
  const std::size_t steps = result.transform.size();
  settings.quality = Quality::Best;
  EXPECT_LT(fit(), 0.5);
  EXPECT_GT(result.transform.size(), steps);
  settings.quality = Quality::Fast;
  EXPECT_LT(fit(), 0.7);
  EXPECT_LT(result.transform.size(), steps);
  settings.gridSpacing = 18.5;
  fit();
  EXPECT_NEAR(std::get<Spline>(result.transform.front()).knotToWorld.Scales()[0], 18.5, 1e-9);
  settings.smoothness = 1e4;
  EXPECT_GT(fit(), 3 * usual);
  settings.gridSpacing = 1;
  fit();
  EXPECT_TRUE(Warns("widened"));
  settings.gridSpacing = 1e-3;
  EXPECT_TRUE(ThrowsWith<InputError>("too fine to hold", fit));
  settings.smoothness = NAN;
  EXPECT_TRUE(ThrowsWith<InputError>("smoothness", fit));
}

TEST_P(HardCases, PlannedStagesRunInAnyOrder)
{
  const Chain truth{ bend[0], AffineMap::Translation({ 3, 2, 0 }) };
  const Stage shift{ TransformKind::Translation, { { "ncc" } }, { LevelAt(4), LevelAt(1) } };
  const Stage spline{ TransformKind::BSpline,
                      { { "mi", 1, { { "bins", 24 } } }, { "diffusion" } },
                      { LevelAt(2, { 37, 55.5, 1 }), LevelAt(1, { 18.5, 27.75, 1 }) } };
  settings.plan = { { shift, spline, shift, spline }, { StartKind::Centroids } };
  Fit(Slice(truth), Slice({}));
  EXPECT_EQ(result.report.start, "centroids");
  EXPECT_LT(Error(truth, inSlice), 0.5);
  EXPECT_LT(Distance(std::get<Spline>(result.transform.front()).knotToWorld.Scales(), { 18.5, 27.75, 1 }), 1e-9);
  settings.plan.stages[1].levels[0].gridSpacing[1] = 0;
  EXPECT_TRUE(ThrowsWith<InputError>("stages[1].levels[0].grid_spacing", [&] { Fit(Slice(truth), Slice({})); }));
}

TEST_P(HardCases, SignsOfFailureGetWarnings)
{
  Fit(Slice({}), Painted(SliceSize, Centred(SliceSize), [&](const Vector &) { return Uniform(0, 1); }));
  EXPECT_TRUE(Warns("unrelated"));

  settings.transform = TransformKind::Similarity;
  settings.initial = { AffineMap::Scaling({ 1.4, 1.4, 1 }) };
  Fit(Slice({ AffineMap::Scaling({ 1.4, 1.4, 1 }) }), Slice({}));
  EXPECT_EQ(result.report.warnings, std::vector<std::string>());

  settings.initial.reset();
  settings.transform = TransformKind::Rigid;
  const auto strip = [](double centre) {
    return Painted(SliceSize, AffineMap::Translation({ centre, 0, 0 }) * Centred(SliceSize), Texture);
  };
  settings.initial = Chain();
  Fit(strip(0), strip(90));
  EXPECT_NEAR(result.report.overlap, 22.0 / 112, 0.03);
  EXPECT_TRUE(Warns("low overlap"));

  // Squared differences pull a negative away from where it belongs.
  settings.transform = TransformKind::BSpline;
  settings.metric = Metric::MeanSquares;
  Fit(Slice({}), Slice({}, [](double value) { return 1 - value; }));
  EXPECT_TRUE(Warns("got worse"));
}
} // namespace clreg::testing::CLREG_THIS_FILE
