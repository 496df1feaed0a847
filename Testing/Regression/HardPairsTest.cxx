#include "RealData.h"
#include "RealPairs.h"

// Real images at about 3 mm, damaged as users' images are, with the default settings.
namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
class RegressionOnHardPairs : public RealDataTest
{
protected:
  void
  SetUp() override
  {
    if (IsTooSlow())
    {
      GTEST_SKIP() << TooSlow;
    }
    RealDataTest::SetUp();
  }

  double
  Fit(const RealPair & pair, TransformKind kind = TransformKind::BSpline)
  {
    RegistrationSettings settings;
    settings.transform = kind;
    const RegistrationResult result = Registered(execution, pair, settings);
    report = result.report;
    EXPECT_EQ(report.backend.used, GetParam());
    return ScoreOf(execution, pair, result.transform);
  }

  bool
  Says(const std::string & words) const
  {
    return Joined(report.warnings, "; ").find(words) != std::string::npos;
  }

  // A CPU's OpenCL is slow, so it takes the first alone.
  template <typename T>
  std::vector<T>
  Some(std::vector<T> cases) const
  {
    cases.resize(executor.OnDevice() && !IsOnGPU() ? 1 : cases.size());
    return cases;
  }

  // Without the landmark that every tool misses by 12 mm.
  static RealPair
  Lung()
  {
    const RealPair pair = ReadRealPair(File("lung"));
    return Where({ Shrunk(pair.fixed, 3), Shrunk(pair.moving, 3) },
                 [outlier = pair.moving.points.at(20)](const Vector & p) { return p != outlier; });
  }

  // With points all over the tissue.
  Side
  Probed(Side side)
  {
    const std::vector<double> values = NumbersOf(side.image);
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    for (side.points.clear(); side.points.size() < 100;)
    {
      const int n = Between(0, static_cast<int>(values.size()) - 1);
      side.points.insert(side.points.end(), values[n] > mean ? 1 : 0,
                         side.image.view.indexToWorld(IndexAt(ExtentOf(side.image.view.region.size), n)));
    }
    return side;
  }

  // The brain, and its voxels resampled under a rigid move of about 10 mm.
  RealPair
  MovedCopy()
  {
    const Side      brain = ReadSide(File("brain/fixed.nii.gz"));
    const AffineMap move = AffineMap::Translation({ 6, -7, 4 }) * Rotation(7, { 3, -4, 5 }, brain.Centre());
    const Side      moved{ brain.image.Blank(PixelType::Float32) };
    Resample(execution, brain.image.View(), { move.Inverse() }, moved.image.view, {});
    RealPair pair{ Probed(Shrunk(brain, 3)), Shrunk(moved, 3) };
    pair.moving.points = Relocated(pair.fixed, move).points;
    return pair;
  }

  // Keeps the landmarks by their moving points.
  static RealPair
  Where(const RealPair & pair, const std::function<bool(const Vector &)> & keeps)
  {
    RealPair kept{ { pair.fixed.image }, { pair.moving.image } };
    for (std::size_t n = 0; n < pair.fixed.points.size(); ++n)
    {
      if (keeps(pair.moving.points[n]))
      {
        kept.fixed.points.push_back(pair.fixed.points[n]);
        kept.moving.points.push_back(pair.moving.points[n]);
      }
    }
    return kept;
  }

  RegistrationReport report;
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(RegressionOnHardPairs);

TEST_P(RegressionOnHardPairs, AnImageAgainstItselfStaysPut)
{
  for (const char * name : Some<const char *>({ "brain", "lung", "t1-epi", "spine" }))
  {
    const Side side = Probed(Shrunk(ReadSide(File(name) + "/fixed.nii.gz"), 3));
    EXPECT_LT(Fit({ side, side }), 0.02) << name;
    EXPECT_EQ(report.verdict, Verdict::Good);
  }
}

TEST_P(RegressionOnHardPairs, ASlabOfLungFindsItsPlace)
{
  const RealPair lung = Lung();
  const Index    size = lung.moving.image.view.region.size;
  for (const auto & [slices, height] : Some<std::pair<int, double>>(
         { { 8, 0.4 }, { 8, 0.25 }, { 8, 0.55 }, { 8, 0.7 }, { 8, 0.85 }, { 13, 0.25 }, { 13, 0.45 }, { 13, 0.8 } }))
  {
    const Side slab =
      Slab(lung.moving, 2, static_cast<int>(height * static_cast<double>(size[2])) - slices / 2, slices);
    const AffineMap toIndex = slab.image.view.indexToWorld.Inverse();
    const auto      isInside = [&](const Vector & p)
    { return DepthInside(ExtentOf(slab.image.view.region.size), toIndex(p)) > 0; };
    EXPECT_LT(Fit(Where({ lung.fixed, slab }, isInside)), 2.5) << slices << " slices at " << height;
    EXPECT_EQ(report.verdict, Verdict::Good);
  }
}

TEST_P(RegressionOnHardPairs, FiveSlicesWithNoOriginFindTheirPlace)
{
  const Side brain = Shrunk(ReadSide(File("brain/fixed.nii.gz")), 3);
  for (const auto & [axis, first] :
       Some<std::pair<int, int>>({ { 1, 12 }, { 1, 34 }, { 2, 14 }, { 2, 42 }, { 0, 34 } }))
  {
    const Side slab = Probed(Slab(brain, axis, first, 5));
    const Side lost = Relocated(slab, AffineMap::Translation(slab.image.view.indexToWorld({})).Inverse());
    EXPECT_LT(Fit({ { brain.image, {}, slab.points }, lost }, TransformKind::Rigid), 1) << axis << ", " << first;
  }
}

TEST_P(RegressionOnHardPairs, AWrongSpacingIsMadeUpForAndMentioned)
{
  for (const RealPair & pair : Some<RealPair>({ MovedCopy(), Lung() }))
  {
    const double usual = Fit(pair);
    for (const double scale : Some<double>({ 1.35, 0.5, 0.6, 1.6, 2 }))
    {
      const double error = Fit({ pair.fixed, Relocated(pair.moving, AffineMap::Scaling({ scale, scale, scale })) });
      EXPECT_LT(error / scale, std::max(1.15 * usual, 0.4)) << scale;
      EXPECT_TRUE(Says("scale") && !Says("unrelated")) << scale;
      EXPECT_EQ(report.verdict, Verdict::Good);
    }
  }
}

TEST_P(RegressionOnHardPairs, AHotSpotIsIgnored)
{
  const RealPair copy = MovedCopy();
  const Vector   centre = AffineMap::Translation({ 20, 10, 10 })(copy.moving.Centre());
  const RealPair pair = Where({ copy.fixed, WithHotSpot(copy.moving, centre, 20) },
                              [&](const Vector & p) { return Distance(p, centre) > 35; });
  for (const RealPair & one : Some<RealPair>({ pair, { pair.moving, pair.fixed } }))
  {
    EXPECT_LT(Fit(one), 1);
    EXPECT_EQ(report.verdict, Verdict::Good);
  }
}

TEST_P(RegressionOnHardPairs, ShadingPullsNoFitAside)
{
  const RealPair copy = MovedCopy();
  for (const TransformKind kind :
       Some<TransformKind>({ TransformKind::BSpline, TransformKind::Rigid, TransformKind::Affine }))
  {
    EXPECT_LT(Fit({ copy.fixed, Shaded(copy.moving) }, kind), 0.5) << kind;
  }
}

TEST_P(RegressionOnHardPairs, PaddingOutsideACircleRaisesNoAlarm)
{
  const RealPair lung = Lung();
  for (const auto & [padding, isFixed] :
       Some<std::pair<double, bool>>({ { -3024, false }, { -3024, true }, { NAN, false }, { NAN, true } }))
  {
    const Side & side = isFixed ? lung.fixed : lung.moving;
    const Vector centre = side.Centre();
    const Side   padded = Repainted(side, [&, outside = padding](double value, const Vector & p)
                                    { return std::hypot(p[0] - centre[0], p[1] - centre[1]) > 85 ? outside : value; });
    EXPECT_LT(Fit({ isFixed ? padded : lung.fixed, isFixed ? lung.moving : padded }), 1.6) << padding << isFixed;
    EXPECT_EQ(report.warnings, std::vector<std::string>());
    EXPECT_EQ(report.verdict, Verdict::Good);
  }
}

TEST_P(RegressionOnHardPairs, AMirroredHeaderIsNamed)
{
  const Side brain = Probed(Shrunk(ReadSide(File("brain/fixed.nii.gz")), 3));
  Fit({ brain, Relocated(brain, AffineMap::Scaling({ -1, 1, 1 })) });
  EXPECT_NE(report.verdict, Verdict::Good);
  EXPECT_TRUE(Says("mirror"));
}

TEST_P(RegressionOnHardPairs, AHeadMeetsItsStrippedBrain)
{
  const std::string atlas = "/usr/share/mricron/templates/";
  if (!std::filesystem::exists(atlas + "ch2bet.nii.gz"))
  {
    GTEST_SKIP() << "needs the package mricron-data";
  }
  const Side head = Shrunk(ReadSide(atlas + "ch2.nii.gz", atlas + "aal.nii.gz"), 3);
  const Side brain = Shrunk(ReadSide(atlas + "ch2bet.nii.gz", atlas + "aal.nii.gz"), 3);
  for (const RealPair & pair : Some<RealPair>({ { head, brain }, { brain, head } }))
  {
    EXPECT_GT(Fit(pair), 0.95);
    EXPECT_EQ(report.verdict, Verdict::Good);
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
