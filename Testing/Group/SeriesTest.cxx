#include "BackendTest.h"
#include "Groups.h"
#include "Painted.h"
#include "clregErrors.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
class Series : public BackendTest
{
protected:
  void
  Add(
    const AffineMap & motion, const std::function<double(double)> & contrast = [](double value) { return value; })
  {
    const AffineMap back = motions.emplace_back(motion).Inverse();
    volumes.push_back(Painted(size, Rotation(20, { 0, 0, 1 }) * Centred(size, { 1.5, 1.5, size.z > 1 ? 2.0 : 1 }),
                              [&](const Vector & p)
                              { return 1000 * contrast(Phantom(back(p), 22)) + Uniform(0, 10); }));
  }

  AffineMap
  AnyMotion()
  {
    const double deep = size.z > 1 ? 1 : 0;
    return AffineMap::Translation({ Uniform(-2, 2), Uniform(-2, 2), deep * Uniform(-2, 2) }) *
           Rotation(Uniform(-5, 5), { deep * Uniform(-1, 1), deep * Uniform(-1, 1), 1 });
  }

  // Between the motions from volume 0 to volume n.
  double
  ErrorOf(const SeriesReport & report, std::size_t n) const
  {
    const Vector point{ 10, -8, size.z > 1 ? 6.0 : 0 };
    return Distance(MappedBy(report.members[n].transform, point),
                    (motions[n] * motions[0].Inverse())(MappedBy(report.members[0].transform, point)));
  }

  Extent                    size{ 40, 36, 22 };
  std::vector<AffineMap>    motions;
  std::vector<clreg::Image> volumes;
};
CLREG_TEST_ON_BOTH_BACKENDS(Series);
} // namespace

TEST_P(Series, IsMovedToAVolumeOrToItsMeanPosition)
{
  for (int n = 0; n < 5; ++n)
  {
    Add(AnyMotion(), [n](double value) { return value * (1 + 0.1 * n); });
  }
  const CorrectedSeries toOne = Corrected(execution, volumes, { TransformKind::Rigid, 2 });
  const CorrectedSeries toMean = Corrected(execution, volumes, {});
  EXPECT_EQ(toOne.report.backend.used, GetParam());
  EXPECT_TRUE(AllNear(NumbersOf(toOne.volumes[2]), NumbersOf(volumes[2]), 1e-3));
  Vector mean{};
  for (std::size_t n = 0; n < volumes.size(); ++n)
  {
    EXPECT_LT(ErrorOf(toOne.report, n), 0.04);
    EXPECT_LT(ErrorOf(toMean.report, n), 0.04);
    EXPECT_NEAR(toMean.report.motions[n].Determinant(), 1, 1e-9);
    mean = AffineMap::Translation(mean)(toMean.report.motions[n]({}));
  }
  EXPECT_LT(Distance(mean, {}), 1e-3);
}

TEST_P(Series, IsNotHeldBackByPaddingOrByAContrastThatChanges)
{
  size = { 64, 60, 1 };
  for (const double change : { 0.0, 0.25 })
  {
    motions.clear();
    volumes.clear();
    for (int n = 0; n < 6; ++n)
    {
      const AffineMap back = motions.emplace_back(AnyMotion()).Inverse();
      const auto      valueAt = [&](const Vector & p)
      {
        const double value = Texture(back(p));
        return std::max(std::abs(p[0]), std::abs(p[1])) > 25
                 ? 0
                 : 3 + (1 - n * change) * value + n * change * std::sin(7 * value) + Uniform(0, 0.01);
      };
      volumes.push_back(Painted(size, Centred(size), valueAt));
    }
    const SeriesReport report = Corrected(execution, volumes, {}).report;
    for (std::size_t n = 0; n < volumes.size(); ++n)
    {
      EXPECT_LT(ErrorOf(report, n), change > 0 ? 0.2 : 0.05) << n << ", " << change;
    }
  }
}

TEST_P(Series, OfFramesSurvivesAnotherContrastAFarMoveAndABlank)
{
  size = { 56, 52, 1 };
  Add({});
  Add(AnyMotion());
  for (int n = 0; n < 3; ++n)
  {
    Add(AnyMotion(), [](double value) { return std::sin(5 * value); });
  }
  Add(Rotation(70, { 0, 0, 1 }));
  volumes.push_back(Painted(size, volumes[0].view.indexToWorld, [](const Vector &) { return 0; }));
  const SeriesReport report = Corrected(execution, volumes, { TransformKind::Rigid, 0 }).report;
  for (std::size_t n = 0; n < motions.size(); ++n)
  {
    EXPECT_LT(ErrorOf(report, n), 0.2) << n;
  }
  EXPECT_EQ(report.members.back().verdict, Verdict::Failed);
  EXPECT_TRUE(ThrowsWith<InputError>("is constant",
                                     [&] {
                                       Corrected(execution, volumes, { TransformKind::Rigid, 6 });
                                     }));
  EXPECT_TRUE(ThrowsWith<InputError>("from 0 to 6",
                                     [&] {
                                       Corrected(execution, volumes, { TransformKind::Rigid, 7 });
                                     }));
}

TEST_P(Series, OfFramesIsFittedByEachModel)
{
  size = { 56, 52, 1 };
  Add({});
  Add(AffineMap::Scaling({ 1.06, 0.96, 1 }) * AnyMotion());
  Add(AffineMap::Scaling({ 1.05, 1.05, 1 }) * AnyMotion());
  Add(AffineMap::Translation({ 1.3, -2, 0 }));
  for (const auto & [model, first] : { std::pair(TransformKind::Affine, 1),
                                       { TransformKind::BSpline, 1 },
                                       { TransformKind::Similarity, 2 },
                                       { TransformKind::Translation, 3 } })
  {
    for (const std::optional<std::size_t> reference : { std::optional<std::size_t>(0), std::optional<std::size_t>() })
    {
      const SeriesReport report = Corrected(execution, volumes, { model, reference }).report;
      EXPECT_LT(ErrorOf(report, first), model == TransformKind::BSpline || !reference ? 0.25 : 0.1) << model;
    }
  }
}

TEST_P(Series, GivesTheSameBitsOnASmallDeviceAndWithOneThread)
{
  for (int n = 0; n < 12; ++n)
  {
    Add(AnyMotion());
  }
  const CorrectedSeries whole = Corrected(execution, volumes, {});
  const ScopedVariable  memory("CLREG_DEVICE_MEMORY_MB", "3");
  execution.threads = 1;
  const CorrectedSeries streamed = Corrected(execution, volumes, {});
  EXPECT_EQ(streamed.report.backend.used, GetParam());
  EXPECT_EQ(NumbersOf(streamed.volumes.back()), NumbersOf(whole.volumes.back()));
}

// FSL reads a direction along the voxel axes, the first reversed in a right-handed grid.
TEST(DiffusionDirections, FollowTheHeadInEachOrderOfTheAxes)
{
  const AffineMap    motion = Rotation(17, { 1, -2, 0.5 }, { 4, 5, 6 });
  const Vector       inHead{ 0.6, 0, 0.8 };
  const Vector       inScanner = motion.WithoutOffset()(inHead);
  std::array<int, 3> order{ 0, 1, 2 };
  for (int layout = 0; layout < 48; ++layout)
  {
    AffineMap grid = AffineMap::Scaling({ 0, 0, 0 });
    Vector    given{};
    Vector    expected{};
    for (int axis = 0; axis < 3; ++axis)
    {
      const double sign = layout / (1 << axis) % 2 == 0 ? 1 : -1;
      grid.rows[order[axis]][axis] = sign * (1 + axis);
      given[axis] = sign * inScanner[order[axis]];
      expected[axis] = sign * inHead[order[axis]];
    }
    given[0] *= grid.Determinant() > 0 ? -1 : 1;
    expected[0] *= grid.Determinant() > 0 ? -1 : 1;
    EXPECT_LT(Distance(RotatedDirection(given, motion, grid, grid), expected), 1e-12) << layout;
    if (layout % 8 == 7)
    {
      std::next_permutation(order.begin(), order.end());
    }
  }
}

TEST(MotionParameters, AreTheCentresShiftAndTurnsAboutXThenYThenZ)
{
  const Vector    centre{ 3, 4, 5 };
  const AffineMap motion = AffineMap::Translation({ 1, -2, 3 }) * Rotation(9, { 0, 0, 1 }, centre) *
                           Rotation(-18, { 0, 1, 0 }, centre) * Rotation(4.5, { 1, 0, 0 }, centre);
  const auto parameters = MotionParameters(motion, centre);
  EXPECT_TRUE(AllNear(std::vector(parameters.begin(), parameters.end()),
                      std::vector{ 1.0, -2.0, 3.0, M_PI / 40, -M_PI / 10, M_PI / 20 }, 1e-12));
}
} // namespace clreg::testing::CLREG_THIS_FILE
