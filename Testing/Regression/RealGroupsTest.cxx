#include "Groups.h"
#include "RealData.h"
#include "RealPairs.h"
#include "clregTemplate.h"

#include <numeric>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
class RegressionOnGroups : public RealDataTest
{
protected:
  void
  SetUp() override
  {
    if (!std::filesystem::exists(File("suite/fmri-1")) || IsTooSlow())
    {
      GTEST_SKIP() << "needs CLREG_TEST_DATA with the suite, and the CPU backend or a GPU";
    }
  }

  static double
  Shown(const std::string & what, double figure)
  {
    std::cout << "Measured " << what << ": " << figure << '\n';
    return figure;
  }

  static std::vector<clreg::Image>
  Hippocampi(const std::string & ending)
  {
    std::vector<clreg::Image> images;
    for (const char * number : { "01", "02", "03", "04", "05", "06", "07", "08", "09", "10" })
    {
      images.push_back(ReadSide(File("suite/hippocampus-group-1/").append(number).append(ending)).image);
    }
    return images;
  }

  clreg::Image
  Warped(const clreg::Image & image, const Chain & chain) const
  {
    clreg::Image warped = image.Blank(PixelType::Float32);
    Resample(execution, image.View(), chain, warped.view, {});
    return warped;
  }

  // Some of the voxels that are brighter than the mean.
  static std::vector<Vector>
  BrightPointsOf(const clreg::Image & image)
  {
    const std::vector<double> values = NumbersOf(image);
    const double        mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    std::vector<Vector> points;
    for (std::ptrdiff_t n = 0; n < static_cast<std::ptrdiff_t>(values.size()); n += 97)
    {
      points.insert(points.end(), values[n] > mean ? 1 : 0,
                    image.view.indexToWorld(IndexAt(ExtentOf(image.view.region.size), n)));
    }
    return points;
  }

  double
  ErrorOf(const Side & side, const Chain & found, const Chain & truth) const
  {
    RealPair pair{ side, side };
    std::transform(side.points.begin(), side.points.end(), pair.moving.points.begin(),
                   [&](const Vector & p) { return Through(truth, p); });
    return ScoreOf(execution, pair, found);
  }
};
CLREG_TEST_ON_BOTH_BACKENDS(RegressionOnGroups);
} // namespace

TEST_P(RegressionOnGroups, GuidesBeatTheDefault)
{
  for (const auto & [kind, numbers, worst] :
       { std::tuple("abdomen-mr", IsOnGPU() ? std::vector{ 1, 3, 5 } : std::vector{ 3 }, 0.9),
         { "prostate-us-mr", { 1, 3, 5 }, -7 },
         { "histology", { 1, 3 }, -7.3 } })
  {
    double mean = 0;
    for (const int number : numbers)
    {
      const std::string    folder = File("suite/") + kind + "-" + std::to_string(number);
      RealPair             pair = ReadRealPair(folder);
      RegistrationSettings settings;
      Guidance &           guidance = settings.guidance;
      if (pair.fixed.labels && pair.moving.labels)
      {
        guidance.fixedLabels = StructuresOf(pair.fixed.labels->View(), "fixed");
        guidance.movingLabels = StructuresOf(pair.moving.labels->View(), "moving");
      }
      for (std::ptrdiff_t n = 0; !guidance.fixedLabels && n < static_cast<std::ptrdiff_t>(pair.fixed.points.size());
           ++n)
      {
        guidance.fixedPoints.push_back(pair.fixed.points[n]);
        guidance.movingPoints.push_back(pair.moving.points[n]);
        pair.fixed.points.erase(pair.fixed.points.begin() + n);
        pair.moving.points.erase(pair.moving.points.begin() + n);
      }
      const auto [transform, report] = Registered(execution, pair, settings);
      mean += ScoreOf(execution, pair, transform) / static_cast<double>(numbers.size());
      EXPECT_EQ(report.backend.used, GetParam());
      EXPECT_EQ(FoldedVoxels(execution, pair.fixed.image, transform), 0) << folder;
    }
    EXPECT_GT(std::copysign(Shown(std::string("guided ") + kind, mean), worst), worst);
  }
}

TEST_P(RegressionOnGroups, FourChannelsUndoAKnownWarpBetterThanAnyOne)
{
  std::vector<RealPair> pairs;
  Chain                 truth;
  for (const char * contrast : { "", "_t1ce", "_t2", "_flair" })
  {
    const Side moving = ReadSide(File("suite/tumour-1/fixed") + contrast + ".nii.gz");
    truth =
      truth.empty()
        ? Chain{ RandomSpline(random, ExtentOf(moving.image.view.region.size), moving.image.view.indexToWorld, 10, 8) }
        : truth;
    pairs.push_back({ Repainted({ Warped(moving.image, truth) },
                                [&](double value, const Vector &) { return value + Uniform(-8, 8); }),
                      moving });
  }
  pairs[0].fixed.points = BrightPointsOf(pairs[0].fixed.image);
  RegistrationSettings together;
  double               best = HUGE_VAL;
  for (const RealPair & pair : pairs)
  {
    best = std::min(best, ErrorOf(pairs[0].fixed, Registered(execution, pair).transform, truth));
    together.guidance.channels.push_back(
      { { pair.fixed.image.View(), {}, {}, {} }, { pair.moving.image.View(), {}, {}, {} } });
  }
  together.guidance.channels.erase(together.guidance.channels.begin());
  EXPECT_LT(Shown("four channels", ErrorOf(pairs[0].fixed, Registered(execution, pairs[0], together).transform, truth)),
            Shown("the best one", best));
}

TEST_P(RegressionOnGroups, KnownMotionsOfAnEPIAreFound)
{
  clreg::Image first = ReadSeries(File("suite/fmri-1/series.nii.gz"), Channels::ToLuminance);
  first.volumes = 1;
  const Side                head{ Warped(first, {}), {}, BrightPointsOf(first) };
  const std::vector<double> values = NumbersOf(first);
  std::normal_distribution  noise(0.0, 0.01 * *std::max_element(values.begin(), values.end()));
  std::vector<AffineMap>    motions;
  std::vector<clreg::Image> volumes;
  for (int n = 0; n < 20; ++n)
  {
    AffineMap motion = AffineMap::Translation({ Uniform(-5, 5), Uniform(-5, 5), Uniform(-5, 5) });
    for (const Vector & axis : { Vector{ 1, 0, 0 }, Vector{ 0, 1, 0 }, Vector{ 0, 0, 1 } })
    {
      motion = motion * Rotation(Uniform(-5, 5), axis, head.Centre());
    }
    const Side moved{ Warped(first, { motions.emplace_back(n > 0 ? motion : AffineMap()).Inverse() }) };
    volumes.push_back(Repainted(moved, [&](double value, const Vector &) { return value + noise(random); }).image);
  }
  const SeriesReport report = Corrected(execution, volumes, { TransformKind::Rigid, 0 }).report;
  double             error = 0;
  for (std::size_t n = 1; n < volumes.size(); ++n)
  {
    error += ErrorOf(head, report.members[n].transform, { motions[n] }) / 19;
  }
  EXPECT_EQ(report.backend.used, GetParam());
  EXPECT_LT(Shown("motion error", error), 0.06);
}

TEST_P(RegressionOnGroups, ATemplateOfHippocampiIsUnbiased)
{
  const std::vector<clreg::Image> images = Hippocampi(".nii.gz");
  TemplateState                   state;
  const GroupReport               report = BuildTemplate({ execution }, GroupOver(images), {}, state);
  const Extent                    size = ExtentOf(state.image.region.size);
  double                          bias = 0;
  for (std::ptrdiff_t n = 0; n < CountOf(size); n += 211)
  {
    const Vector point = state.image.indexToWorld(IndexAt(size, n));
    Vector       sum{};
    for (const GroupMember & member : report.members)
    {
      ASSERT_TRUE(member.IsUsable());
      sum = AffineMap::Translation(sum)(MappedBy(member.transform, point));
    }
    bias += 211 * Distance({ sum[0] / 10, sum[1] / 10, sum[2] / 10 }, point) / static_cast<double>(CountOf(size));
  }
  EXPECT_EQ(report.backend.used, GetParam());
  EXPECT_LT(Shown("mean displacement", bias), 0.1);
}

TEST_P(RegressionOnGroups, EachHippocampusIsSegmentedFromTheOthers)
{
  std::vector<clreg::Image> images = Hippocampi(".nii.gz");
  std::vector<clreg::Image> labels = Hippocampi("_seg.nii.gz");
  std::array<double, 2>     dice{};
  const int                 subjects = IsOnGPU() || WantsLongTests() ? 10 : 2;
  for (int n = 0; n < subjects; ++n)
  {
    std::swap(images[0], images[n]);
    std::swap(labels[0], labels[n]);
    for (const bool weighs : { false, true })
    {
      const auto [fused, report] = Segmented(execution, images[0], { images.begin() + 1, images.end() },
                                             { labels.begin() + 1, labels.end() }, weighs);
      dice[weighs ? 1 : 0] += ScoreOf(execution, { { images[0], labels[0] }, { images[0], fused } }, {}) / subjects;
      EXPECT_EQ(report.backend.used, GetParam());
    }
  }
  EXPECT_GT(Shown("fused Dice", dice[1]), std::max(0.85, Shown("majority's Dice", dice[0])));
}
} // namespace clreg::testing::CLREG_THIS_FILE
