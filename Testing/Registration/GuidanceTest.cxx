#include "BackendTest.h"
#include "Painted.h"
#include "RealPairs.h"
#include "clregErrors.h"
#include "clregEvaluation.h"

// Channels, guides and constraints. Every result is also repeated from its plan.
namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
constexpr Extent Size{ 84, 76, 1 };
using Field = std::function<double(const Vector &)>;

class Guided : public BackendTest
{
protected:
  // `valueAt` is of the moving image's points.
  RealPair
  PairOf(const Field & valueAt) const
  {
    RealPair pair{ { Painted(Size, Centred(Size), [&](const Vector & p) { return valueAt(Through(truth, p)); }) },
                   { Painted(Size, Centred(Size), valueAt) } };
    for (int n = 0; n < 25; ++n)
    {
      pair.fixed.points.push_back(Centred({ 5, 5, 1 }, { 9, 8, 1 })(IndexAt({ 5, 5, 1 }, n)));
      pair.moving.points.push_back(Through(truth, pair.fixed.points.back()));
    }
    return pair;
  }

  static RegistrationImage
  Named(const Side & side)
  {
    return { side.image.View(), {}, "a guide", {} };
  }

  static double
  Fine(const Vector & p)
  {
    return Texture({ 1.6 * p[0], 1.6 * p[1], 0 });
  }

  static double
  Blank(const Vector & /*p*/)
  {
    return 7;
  }

  double
  Fit(const RealPair & pair)
  {
    result = Registered(execution, pair, settings);
    EXPECT_EQ(result.report.backend.used, GetParam());
    EXPECT_EQ(FoldedVoxels(execution, pair.fixed.image, result.transform), 0);
    RegistrationSettings again;
    again.plan = result.report.plan;
    again.guidance = settings.guidance;
    const double error = ScoreOf(execution, pair, result.transform);
    EXPECT_EQ(ScoreOf(execution, pair, Registered(execution, pair, again).transform), error);
    return error;
  }

  Chain                truth{ RandomSpline(random, Size, Centred(Size), 20, 5) };
  RegistrationSettings settings;
  RegistrationResult   result;
};
CLREG_TEST_ON_BOTH_BACKENDS(Guided);
} // namespace

TEST_P(Guided, ByAChannelOnAnotherGridFindsWhatTheFirstPairCannotSee)
{
  const RealPair left = PairOf([](const Vector & p) { return p[0] < -8 ? Fine(p) : 0.5; });
  const double   alone = Fit(left);
  const Side     fixed{ Painted({ 60, 70, 1 }, Rotation(90, { 0, 0, 1 }) * Centred({ 60, 70, 1 }, { 1.2, 1.2, 1 }),
                                [&](const Vector & p) { return Fine(Through(truth, p)); }) };
  const Side     moving{ Painted(Size, Centred(Size), [](const Vector & p) { return 900 - 400 * Fine(p); }) };
  settings.guidance.channels = { { Named(fixed), Named(moving) } };
  EXPECT_LT(Fit(left), std::min(0.4, alone / 2));
}

TEST_P(Guided, ByLandmarksAloneFindsAHalfTurnAndTheDeformation)
{
  truth.emplace_back(Rotation(170, { 0, 0, 1 }));
  const RealPair pair = PairOf(Blank);
  settings.guidance.fixedPoints = pair.fixed.points;
  settings.guidance.movingPoints = pair.moving.points;
  EXPECT_LT(Fit(pair), 0.3);
  EXPECT_EQ(result.report.start, "guides");
  EXPECT_EQ(result.report.verdict, Verdict::Good);

  AffineMap sheared = Rotation(100, { 0, 0, 1 }) * AffineMap::Scaling({ 1.1, 0.9, 1 });
  sheared.rows[0][1] += 0.1;
  truth = { sheared };
  settings.transform = TransformKind::Affine;
  settings.guidance.movingPoints = PairOf(Blank).moving.points;
  EXPECT_LT(Fit(PairOf(Blank)), 0.05);
}

TEST_P(Guided, ByManyLabelsAloneMatchesThemAndNamesOneThatIsNotShared)
{
  truth.emplace_back(Rotation(120, { 0, 0, 1 }));
  const auto tile = [](const Vector & p)
  {
    return std::max(std::abs(p[0]), std::abs(p[1])) < 24 ? 1000 + std::floor(p[0] / 12) + 10 * std::floor(p[1] / 12)
                                                         : 0;
  };
  const RealPair labels = PairOf(tile);
  HostData(labels.moving.image.pixels)[0] = 77;
  settings.guidance.fixedLabels = StructuresOf(labels.fixed.image.View(), "fixed");
  settings.guidance.movingLabels = StructuresOf(labels.moving.image.View(), "moving");
  EXPECT_LT(Fit(PairOf(Blank)), 0.5);
  ASSERT_EQ(result.report.warnings.size(), 1);
  EXPECT_NE(result.report.warnings[0].find("guide nothing: 77"), std::string::npos);
}

// The whole stands still, and hides the moved parts from any plane that it shares with them.
TEST_P(Guided, ByStructuresThatOverlapCountsEachInFullAndPairsThemByName)
{
  std::array<Structures, 2> sides;
  for (const int side : { 0, 1 })
  {
    for (int n = 0; n < 17; ++n)
    {
      const Vector centre = Centred({ 4, 4, 1 }, { 13, 12, 1 })(IndexAt({ 4, 4, 1 }, n % 16));
      const auto   inside = [&](const Vector & p)
      {
        const Vector moved = side == 0 && n < 16 ? Through(truth, p) : p;
        return n == 16 ? std::abs(p[0]) < 40 && std::abs(p[1]) < 36 : Distance(moved, centre) < 5;
      };
      const Structures one = StructuresOf(Painted(Size, Centred(Size), inside).View(), "a guide");
      sides[side] = n == 0 ? Structures{ one.name, one.size, one.indexToWorld } : sides[side];
      sides[side].all.insert(
        side == 0 ? sides[side].all.begin() : sides[side].all.end(),
        { side == 0 ? 20.0 - n : n + 1.0, (side == 0 ? "part_" : "Part ") + std::to_string(n), one.all[0].runs });
    }
  }
  settings.guidance.fixedLabels = sides[0];
  settings.guidance.movingLabels = sides[1];
  Fit(PairOf(Blank));
  EXPECT_TRUE(result.report.warnings.empty());
  const StructureComparison comparison = CompareStructures(execution, sides[0], sides[1], result.transform, 2, true);
  ASSERT_EQ(comparison.pairs.size(), 17);
  for (const StructureFigures & figures : comparison.pairs)
  {
    EXPECT_GT(figures.dice, 0.9) << figures.name;
  }
}

TEST_P(Guided, RigidRegionsKeepTheirDistancesWhileTheRestDeforms)
{
  truth.emplace_back(AffineMap::Scaling({ 1.06, 0.97, 1 }));
  const auto bones = [](const Vector & p)
  { return std::abs(p[1] + 20) < 6 && std::abs(std::abs(p[0]) - 23) < 9 ? (p[0] < 0 ? 1 : 2) : 0; };
  const Side mask{ Painted(Size, Centred(Size), bones) };
  RealPair   pair = PairOf(Fine);
  pair.fixed.points.erase(pair.fixed.points.begin(), pair.fixed.points.begin() + 15);
  pair.moving.points.erase(pair.moving.points.begin(), pair.moving.points.begin() + 15);
  const auto largestStretch = [&](const Chain & chain)
  {
    double largest = 0;
    for (std::ptrdiff_t n = 0; n < 40000; ++n)
    {
      const Vector a = Centred(Size)(IndexAt(Size, Between(0, static_cast<int>(CountOf(Size)) - 1)));
      const Vector b{ a[0] + Between(-20, 20), a[1] + Between(-10, 10), 0 };
      if (bones(a) > 0 && bones(a) == bones(b) && Distance(a, b) > 0)
      {
        largest = std::max(largest, std::abs(Distance(Through(chain, a), Through(chain, b)) / Distance(a, b) - 1));
      }
    }
    return largest;
  };
  settings.guidance.rigidMask = Named(mask);
  EXPECT_LT(Fit(pair), 0.3);
  EXPECT_GT(largestStretch(truth), 0.1);
  const double stretch = largestStretch(result.transform);
  std::cout << "Measured stretch: " << stretch << '\n';
  EXPECT_LT(stretch, 0.01);
}

TEST_P(Guided, AlongOneAxisOfAnObliqueImageDeformsAlongNoOther)
{
  const AffineMap turn = Rotation(25, { 0, 0, 1 });
  const auto      shifted = [](const Vector & p) {
    return Vector{ p[0], p[1] + 3 * std::exp(-(p[0] * p[0] + p[1] * p[1]) / 400), 0 };
  };
  RealPair pair = PairOf(Fine);
  pair.fixed.image = Painted(Size, Centred(Size), [&](const Vector & p) { return Fine(shifted(p)); });
  std::transform(pair.fixed.points.begin(), pair.fixed.points.end(), pair.moving.points.begin(), shifted);
  pair = { Relocated(pair.fixed, turn), Relocated(pair.moving, turn) };
  settings.guidance.axis = 1;
  EXPECT_LT(Fit(pair), 0.25);
  const AffineMap linear = LinearPartOf(result.transform);
  EXPECT_NEAR(linear.Determinant(), 1, 1e-9);
  for (const Vector & point : pair.fixed.points)
  {
    EXPECT_NEAR((linear * turn).Inverse()(Through(result.transform, point))[0], turn.Inverse()(point)[0], 1e-4);
  }
}

TEST_P(Guided, ByWhatCannotBeUsedIsRefusedWithTheCause)
{
  const RealPair pair = PairOf(Fine);
  const RealPair ones = PairOf([](const Vector & p) { return p[0] > 0 ? 1 : 0; });
  const RealPair twos = PairOf([](const Vector & p) { return p[0] > 0 ? 2 : 0; });
  const auto     labelsOf = [](const Side & side) { return StructuresOf(side.image.View(), "a guide"); };
  const auto     refuses = [&](const Guidance & guidance, const std::string & words)
  {
    settings.guidance = guidance;
    return ThrowsWith<InputError>(words, [&] { Registered(execution, pair, settings); });
  };
  EXPECT_TRUE(refuses({ {}, { {}, {} }, { {} } }, "2 guiding landmarks in the fixed image, but 1"));
  EXPECT_TRUE(refuses({ {}, {}, {}, labelsOf(ones.fixed), labelsOf(twos.moving) }, "no label in common"));
  EXPECT_TRUE(refuses({ {}, {}, {}, labelsOf(pair.fixed), labelsOf(twos.moving) }, "not whole numbers"));
  EXPECT_TRUE(refuses({ { { Named(pair.fixed), Named(pair.moving), -1 } } }, "weight"));
  EXPECT_TRUE(refuses({ {}, {}, {}, {}, {}, {}, 2 }, "axis"));
  settings.plan.stages = { { TransformKind::Rigid, { { "mi", 1, {}, 1 } } } };
  EXPECT_TRUE(refuses({}, "channel 1, which is not given"));
  EXPECT_TRUE(refuses({ {}, {}, {}, {}, {}, Named(ones.fixed) }, "no bspline stage"));
}
} // namespace clreg::testing::CLREG_THIS_FILE
