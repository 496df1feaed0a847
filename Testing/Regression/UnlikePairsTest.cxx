#include "Groups.h"
#include "Guides/Points.h"
#include "RealData.h"
#include "RealPairs.h"

// Real images of two kinds, and pairs made from real ones, with the default settings.
namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
class RegressionOnUnlikePairs : public RealDataTest
{
protected:
  void
  SetUp() override
  {
    if (executor.OnDevice() && !IsOnGPU())
    {
      GTEST_SKIP() << TooSlow;
    }
    if (!std::filesystem::exists(File("suite/retina-1")))
    {
      GTEST_SKIP() << "CLREG_TEST_DATA has no folder named suite";
    }
  }

  static RealPair
  Read(const std::string & name)
  {
    return ReadRealPair(File("suite/" + name));
  }

  double
  Fit(const RealPair & pair, TransformKind kind = TransformKind::BSpline)
  {
    RegistrationSettings settings;
    settings.transform = kind;
    result = Registered(execution, pair, settings);
    EXPECT_EQ(result.report.backend.used, GetParam());
    return ScoreOf(execution, pair, result.transform);
  }

  // The centres of some of its labelled voxels.
  static Side
  WithPointsInLabels(Side side)
  {
    const Image               labels = side.labels.value_or(side.image);
    const std::vector<double> values = NumbersOf(labels);
    const Extent              size = ExtentOf(labels.view.region.size);
    for (std::ptrdiff_t n = 0; n < CountOf(size); n += ScatteredStep(size, 5000))
    {
      side.points.insert(side.points.end(), values[n] != 0 ? 1 : 0, labels.view.indexToWorld(IndexAt(size, n)));
    }
    return side;
  }

  RegistrationResult result;
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(RegressionOnUnlikePairs);

TEST_P(RegressionOnUnlikePairs, ARigidTruthGetsARigidMapAndABentOneADeformation)
{
  for (const auto & [name, worst, worstBent] :
       { std::tuple("ct-cbct-1", 0.2, 1.4), { "knee-1", 0.1, 1.1 }, { "fluorescence-1", 1.2, 3.5 } })
  {
    const RealPair pair = Read(name);
    EXPECT_LT(Fit(pair), worst) << name;
    EXPECT_EQ(result.report.plan.stages[0].model, TransformKind::Rigid);
    EXPECT_TRUE(result.report.plan.stages[1].isDropped);
    EXPECT_LT(Fit({ pair.fixed, Bent(pair.moving, 0.015) }), worstBent) << name;
    EXPECT_FALSE(result.report.plan.stages[1].isDropped);
  }
}

TEST_P(RegressionOnUnlikePairs, ARetinaIsFoundSwappedTurnedOrInverted)
{
  const RealPair pair = Read("retina-5");
  for (const RealPair & made :
       { RealPair{ pair.moving, pair.fixed },
         { pair.fixed, Relocated(pair.moving, Rotation(73, { 0, 0, 1 })) },
         { pair.fixed, Repainted(pair.moving, [](double value, const Vector &) { return 255 - value; }) } })
  {
    EXPECT_LT(Fit(made), 4);
  }
}

// Its alignment is at the limit of what the verdict accepts.
TEST_P(RegressionOnUnlikePairs, UltrasoundMeetsMREitherWayRound)
{
  const RealPair pair = Read("brain-us-mr-1");
  for (const RealPair & one : { pair, { pair.moving, pair.fixed } })
  {
    EXPECT_LT(Fit(one), 3.5);
    EXPECT_NE(result.report.verdict, Verdict::Failed);
  }
}

TEST_P(RegressionOnUnlikePairs, EmptySlicesChangeNothing)
{
  const RealPair pair = Read("abdomen-mr-1");
  const auto     padded = [](const Side & side)
  { return Slab(side, 2, -6, static_cast<int>(side.image.view.region.size[2]) + 12); };
  EXPECT_NEAR(Fit({ padded(pair.fixed), padded(pair.moving) }), Fit(pair), 0.003);
}

TEST_P(RegressionOnUnlikePairs, InvertedValuesAndSwappedImagesGiveTheSameMatch)
{
  const RealPair whole = Read("abdomen-mr-1");
  const RealPair pair{ Shrunk(whole.fixed, 3), Shrunk(whole.moving, 3) };
  const Side     probes = WithPointsInLabels(pair.fixed);
  Fit(pair);
  Side moved = probes;
  std::transform(probes.points.begin(), probes.points.end(), moved.points.begin(),
                 [this](const Vector & point) { return MappedBy(result.transform, point); });
  Fit({ pair.fixed, Repainted(pair.moving, [](double value, const Vector &) { return 2000 - value; }) });
  const double inverted = ScoreOf(execution, { probes, moved }, result.transform);
  Fit({ pair.moving, pair.fixed });
  const double swapped = ScoreOf(execution, { moved, probes }, result.transform);
  std::cout << "Measured inverted: " << inverted << ", swapped: " << swapped << '\n';
  EXPECT_LT(inverted, pair.fixed.Spacing());
  EXPECT_LT(swapped, 2 * pair.fixed.Spacing());
}

TEST_P(RegressionOnUnlikePairs, ALimbGetsOneAlignmentWhateverItsOrigin)
{
  const RealPair pair = Read("limb-ct-mr-1");
  const Side     placed =
    Relocated(pair.moving, MapBetween(pair.moving.points, pair.fixed.points, {}, TransformKind::Rigid, 3));
  const double usual = Fit({ pair.fixed, placed }, TransformKind::Rigid);
  for (const double shift : { 3, 6, 19 })
  {
    const Side shifted = Relocated(placed, AffineMap::Translation({ 0.6 * shift, 0, 0.8 * shift }));
    EXPECT_NEAR(Fit({ pair.fixed, shifted }, TransformKind::Rigid), usual, 0.5) << shift;
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
