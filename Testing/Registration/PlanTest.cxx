#include "Auto/ChoosePlan.h"
#include "BackendTest.h"
#include "Jobs.h"
#include "Painted.h"
#include "clregErrors.h"
#include "clregMapPoints.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
constexpr Extent Size{ 96, 88, 1 };

class Plans : public BackendTest
{
protected:
  Plans() { settings.dimension = 2; }

  static Image
  Slice(const Chain & chain)
  {
    return Painted(Size, Centred(Size), [&](const Vector & p) { return Phantom(Through(chain, p), 40); });
  }

  // Returns where the transform takes some points.
  Values
  Fit(const Chain & truth)
  {
    const Image fixed = Slice(truth);
    result = Register(execution, { fixed.View(), {}, "fixed", {} }, { moving.View(), {}, "moving", {} }, settings,
                      fixed.Blank(PixelType::Float32).view);
    EXPECT_EQ(result.report.backend.used, GetParam());
    Values mapped;
    error = 0;
    for (int n = 0; n < 49; ++n)
    {
      const Vector point =
        AffineMap::Translation({ -18, -18, 0 })(AffineMap::Scaling({ 6, 6, 1 })(IndexAt({ 7, 7, 1 }, n)));
      const Vector at = Through(result.transform, point);
      mapped.insert(mapped.end(), at.begin(), at.end());
      error += Distance(at, Through(truth, point)) / 49;
    }
    return mapped;
  }

  const Image          moving = Slice({});
  const Chain          bend{ RandomSpline(random, Size, Centred(Size), 24, 5) };
  RegistrationSettings settings;
  RegistrationResult   result;
  double               error = 0;
};
} // namespace
CLREG_TEST_ON_BOTH_BACKENDS(Plans);

TEST_P(Plans, ThatRanRepeatTheirResultsBitForBit)
{
  const Chain           upsideDown{ bend[0], Rotation(150, { 0, 0, 1 }) };
  std::set<std::string> starts;
  const auto            expectRepeat = [&](const Chain & truth, const RegistrationSettings & first)
  {
    settings = first;
    const Values             expected = Fit(truth);
    const RegistrationReport report = result.report;
    starts.insert(report.start);
    settings = { 2, TransformKind::Rigid, first.initial, {}, {}, {}, {}, Metric::SelfSimilarity, Quality::Best, 7 };
    settings.plan = report.plan;
    EXPECT_TRUE(SameBits(Fit(truth), expected)) << report.start;
    EXPECT_EQ(result.report.start, report.start);
    EXPECT_EQ(result.report.warnings, report.warnings);
  };
  RegistrationSettings first = settings;
  expectRepeat(bend, first);
  expectRepeat(upsideDown, first);
  first.metric = Metric::Correlation;
  first.initial = { Rotation(147, { 0, 0, 1 }) };
  expectRepeat(upsideDown, first);
  first.initial.reset();
  Level level;
  level.voxelSpacing = 2;
  first.plan.start = { StartKind::Centroids };
  first.plan.stages = { { TransformKind::Rigid, { { "mse" } }, { level } } };
  level.gridSpacing = { 20, 30, 1 };
  first.plan.stages.push_back({ TransformKind::BSpline, { { "mi" }, { "diffusion", 2 } }, { level } });
  expectRepeat(bend, first);
  EXPECT_EQ(starts, (std::set<std::string>{ "headers", "search", "initial", "centroids" }));
}

// The images are the same and nothing moves, so only the offset and the landmarks' miss cost anything.
TEST_P(Plans, ReportEachLevelsIterationsAndCost)
{
  const std::vector<Term> terms{ { "ssd", 3, { { "offset", 0.1 } } }, { "ncc", 0.5 }, { "landmarks", 0.02 } };
  settings.guidance.fixedPoints = { { -9, 5, 0 }, { 12, 7, 0 }, { 3, -11, 0 } };
  settings.guidance.movingPoints = { { -9, 7, 0 }, { 13, 7, 0 }, { 3, -10, 0 } };
  settings.plan.start.method = StartKind::Headers;
  settings.plan.stages = { { TransformKind::Rigid, terms, { { 1, 7, 1e-6 } } },
                           { TransformKind::BSpline, terms, { { 1, 3, 1e-6, 0, 2 } } } };
  Fit({});
  std::map<std::string, int> iterations;
  for (const StageTime & phase : result.report.stages)
  {
    if (phase.cost)
    {
      iterations[phase.name] = phase.iterations;
      EXPECT_NEAR(phase.cost.value_or(0), 3 * 0.01 - 0.5 + 0.02 * (4 + 1 + 1) / 3, 1e-4) << phase.name;
    }
  }
  EXPECT_EQ(iterations, (std::map<std::string, int>{ { "rigid 1/1", 7 }, { "bspline 1/1", 6 } }));
}

// The links must take the left edge beyond the grids of the caller's field and spline.
TEST_P(Plans, DoNotTearAtTheEdgeOfAnInitialFieldOrSpline)
{
  const Image fixed = Painted(Size, Centred(Size), [](const Vector & p) { return Texture({ p[0] - 1.5, p[1], 0 }); });
  const Image far = Painted({ 120, 88, 1 }, AffineMap::Translation({ 30, 0, 0 }) * Centred({ 120, 88, 1 }),
                            [](const Vector & p) {
                              return Texture({ p[0] - 30, p[1], 0 });
                            });
  const Image field = fixed.Blank(PixelType::Float32, PixelKind::Vector, 2);
  for (std::ptrdiff_t n = 0; n < 2 * CountOf(Size); ++n)
  {
    HostData(field.pixels)[n] = n % 2 == 0 ? 30 : 0;
  }
  const auto values = std::make_shared<std::vector<double>>(2 * 7 * 7);
  std::fill_n(values->begin(), 7 * 7, 30);
  const Spline spline{ Centred({ 7, 7, 1 }, { 24, 24, 1 }), { 7, 7, 1 }, { values, values->data() } };
  settings.plan.stages = { { TransformKind::BSpline, { { "lncc" }, { "diffusion", 1 } }, { { 2 }, { 1 } } } };
  for (const Chain & initial : { Chain{ DisplacementField{ field.View(), {} } }, Chain{ spline } })
  {
    settings.initial = initial;
    const Chain found = Register(execution, { fixed.View(), {}, "fixed", {} }, { far.View(), {}, "moving", {} },
                                 settings, fixed.Blank(PixelType::Float32).view)
                          .transform;
    const std::vector<Vector> points{ { -47.5, -20, 0 }, { -47.5, 10, 0 }, {}, { 47.5, 0, 0 } };
    std::vector<Vector>       mapped = points;
    MapPoints({}, found, mapped);
    for (std::size_t n = 0; n < points.size(); ++n)
    {
      EXPECT_LT(Distance(mapped[n], { points[n][0] + 28.5, points[n][1], 0 }), 0.5) << n;
    }
  }
}

TEST_P(Plans, GetWhatTheyLeaveOpenFilledIn)
{
  settings.plan.stages = {
    { TransformKind::Affine, { { "ncc" } } },
    { TransformKind::BSpline, { { "diffusion", 0.1 }, { "mind" }, { "lncc", 0.5 } }, { { 64 }, { 2 }, { 1, 12 } } }
  };
  Fit(bend);
  EXPECT_LT(error, 0.5);
  EXPECT_EQ(result.report.metric, Metric::SelfSimilarity);
  const std::vector<Stage> & stages = result.report.plan.stages;
  ASSERT_EQ(stages.size(), 2);
  EXPECT_EQ(result.report.plan.start.method, StartKind::Matrix);
  EXPECT_EQ(stages[1].terms[2].settings.at("variance_floor"), 1e-4);
  EXPECT_EQ(stages[1].levels[0].shrink, 4);
  EXPECT_EQ(stages[1].levels[2].iterations, 12);
  EXPECT_EQ(result.transform.size(), 3 * stages[1].levels[2].links + 1);
}

// Squared differences from the negative pull away from the truth, so the heavier term decides.
TEST_P(Plans, WeighTheTermsOfALinearStage)
{
  const Chain shift{ AffineMap::Translation({ 2, -1, 0 }) };
  const auto  errorWith = [&](double weight)
  {
    settings.plan = { { { TransformKind::Translation,
                          { { "mi" }, { "ssd", weight, { { "gain", -1 }, { "offset", 1 } } } },
                          { { 1 } } } },
                      { StartKind::Headers } };
    Fit(shift);
    return error;
  };
  EXPECT_LT(errorWith(0.1), 0.1);
  EXPECT_GT(errorWith(1000), 2);
}

TEST_P(Plans, ShareAPreparedImageWithNoChangeToAny)
{
  const Image         fixed = Slice({ Rotation(5, { 0, 0, 1 }) });
  const PreparedImage shared(executor, { fixed.View(), {}, "fixed", {} });
  const auto          fit = [&](const PreparedImage & prepared, const Image & other)
  {
    const RegistrationImage  first{ fixed.View(), {}, "fixed", {} };
    const RegistrationImage  second{ other.View(), {}, "moving", {} };
    Monitor                  monitor(executor, settings);
    std::vector<std::string> warnings;
    const PackedChain        chain =
      ChoosePlan({ first, second, {} }, { executor, prepared, { executor, second, &prepared }, 2, monitor },
                 { settings.guidance, warnings }, settings, {})
        .value()
        .chain;
    const auto & last = std::get<SplineLayout>(chain.steps.front());
    return std::pair(executor.Download(chain.controlPoints, 4 * (last.firstControlPoint + CountOf(last.size))),
                     std::get<AffineMap>(chain.steps.back()).rows);
  };
  for (const Image & other : { moving, Slice(bend) })
  {
    EXPECT_TRUE(fit(shared, other) == fit(PreparedImage(executor, { fixed.View(), {}, "fixed", {} }), other));
  }
}

TEST_P(Plans, ThatDoNotSuitThePairAreRefused)
{
  const auto fit = [&] { Fit(bend); };
  settings.plan.start = { StartKind::Initial };
  EXPECT_TRUE(ThrowsWith<InputError>("start.method", fit));
  settings.plan.start = { StartKind::Matrix, Rotation(20, { 1, 0, 0 }) };
  EXPECT_TRUE(ThrowsWith<InputError>("start.matrix", fit));
  settings.plan = { { { TransformKind::BSpline, {}, { { 1, 1, 1, 0, 1, { 1e-3, 1e-3, 1 } } } } } };
  EXPECT_TRUE(ThrowsWith<InputError>("stages[0]: the B-spline grid is too fine", fit));
  settings.plan.stages[0].levels[0].step = NAN;
  EXPECT_TRUE(ThrowsWith<InputError>("stages[0].levels[0].step", fit));
}
} // namespace clreg::testing::CLREG_THIS_FILE
