#include "Metric/MutualInformation.h"
#include "BackendTest.h"
#include "Oracles.h"
#include "Shapes.h"

#include <numeric>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
constexpr Extent Size{ 30, 26, 20 };
constexpr int    Bins = 32;
constexpr Extent Table{ Bins, Bins, 1 };

double
Entropy(const std::vector<double> & counts)
{
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  return std::accumulate(counts.begin(), counts.end(), 0.0,
                         [=](double sum, double count)
                         { return count > 0 ? sum - count / total * std::log(count / total) : sum; });
}

class Informations : public BackendTest
{
protected:
  Informations()
  {
    for (std::ptrdiff_t n = 0; n < CountOf(Size); ++n)
    {
      fixed.push_back(static_cast<float>(Texture(IndexAt(Size, n))));
      moving.push_back(static_cast<float>(std::pow(1 - fixed.back(), 2)));
      mask.push_back(IndexAt(Size, n)[0] < 22 ? 1 : 0);
    }
  }

  void
  Draw(const Vector & first, const Vector & last, const Buffer & fixedMask)
  {
    samples = DrawSamples(executor, VolumeOf(fixed, Size), fixedMask, LatticeOver(first, last, 5000),
                          Compile<float>({}, {}, {}));
    planes = executor.Download(samples.planes, std::size_t{ 4 } * samples.count);
  }

  Vector
  PositionOf(int n) const
  {
    return { planes[n], planes[n + samples.count], planes[n + 2 * samples.count] };
  }

  std::vector<double>
  JointCounts(const AffineMap & map, bool isMasked) const
  {
    std::vector<double> counts(CountOf(Table));
    for (int n = 0; n < samples.count; ++n)
    {
      const Vector at = map(PositionOf(n));
      const double value = planes[n + 3 * samples.count];
      if (value >= 0 && DepthInside(Size, at) > 0 && (!isMasked || at[0] < 21.5))
      {
        const double column = LinearAt(moving, Size, at) * (Bins - 1);
        const int    cell = static_cast<int>(value * Bins) * Bins + static_cast<int>(column);
        counts[cell] += 1 - std::fmod(column, 1);
        counts[cell + 1] += std::fmod(column, 1);
      }
    }
    return counts;
  }

  double
  Mutual(const AffineMap & map, bool isMasked) const
  {
    const std::vector<double> counts = JointCounts(map, isMasked);
    std::vector<double>       joint(counts.size());
    std::vector<double>       rows(Bins);
    std::vector<double>       columns(Bins);
    for (int cell = 0; cell < Bins * Bins; ++cell)
    {
      const Vector at = IndexAt(Table, cell);
      joint[cell] =
        SumAround(at, 1,
                  [&](int x, int y, int z) {
                    return z == 0 ? CubicBasis(at[0] - x) * CubicBasis(at[1] - y) * VoxelAt(counts, Table, x, y, 0) : 0;
                  });
      rows[cell / Bins] += joint[cell];
      columns[cell % Bins] += joint[cell];
    }
    return Entropy(rows) + Entropy(columns) - Entropy(joint);
  }

  std::vector<float>             fixed;
  std::vector<float>             moving;
  std::vector<float>             mask;
  Samples                        samples;
  std::vector<float>             planes;
  const std::array<AffineMap, 2> maps{ Rotation(4, { 1, 2, 3 }, { 15, 13, 10 }),
                                       AffineMap::Translation({ 1.3, -0.7, 0.9 }) };
  const Buffer mapBuffer = executor.Upload(std::vector{ ToPointMap<float>(maps[0]), ToPointMap<float>(maps[1]) });
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(Informations);

TEST(Logarithm, AgreesWithTheLibrarys)
{
  for (int step = -20000; step <= 20000; ++step)
  {
    const auto x = static_cast<float>(std::pow(1.004, step));
    ASSERT_NEAR(LogOfPositive(x), std::log(static_cast<double>(x)), 3e-7 * std::abs(std::log(x))) << x;
  }
}

TEST_P(Informations, SamplesSpreadOverTheBoxAndHoldTheImagesValues)
{
  Draw({ 0, 0, 0 }, { 29, 25, 19 }, executor.Upload(mask));
  EXPECT_NEAR(samples.count, 5000, 250);
  double meanX = 0;
  for (int n = 0; n < samples.count; ++n)
  {
    const Vector at = PositionOf(n);
    meanX += at[0] / samples.count;
    ASSERT_GT(DepthInside(Size, at), 0.499);
    ASSERT_NEAR(planes[n + 3 * samples.count], at[0] < 21.5 ? LinearAt(fixed, Size, at) : -1, 1e-6);
  }
  EXPECT_NEAR(meanX, 14.5, 0.05);
}

TEST_P(Informations, JointHistogramsAndValuesAgreeWithThePlainLoop)
{
  Draw({ 0, 0, 0 }, { 29, 25, 19 }, executor.Upload(mask));
  executor.LimitLaunches(512);
  MutualInformation metric(executor, samples, VolumeOf(moving, Size), executor.Upload(mask), 2);
  metric.Evaluate(mapBuffer);
  const std::vector<Information> results = metric.Results();
  const std::vector<Unsigned>    histograms =
    executor.Download<Unsigned>(metric.CountJointBins(mapBuffer), 2 * CountOf(Table));
  for (int map = 0; map < 2; ++map)
  {
    std::vector<double> counts(CountOf(Table));
    std::transform(histograms.begin() + map * CountOf(Table), histograms.begin() + (map + 1) * CountOf(Table),
                   counts.begin(), [](double weight) { return weight / CLREG_SAMPLE_WEIGHT; });
    EXPECT_TRUE(AllNear(counts, JointCounts(maps[map], true), 0.01));
    EXPECT_NEAR(results[map].samples, std::accumulate(counts.begin(), counts.end(), 0.0), 0.01);
    EXPECT_NEAR(results[map].mutual, Mutual(maps[map], true), 1e-4);
  }
}

TEST_P(Informations, GradientAgreesWithFiniteDifferences)
{
  // Away from the edges, where a sample that comes or goes would be a step in the metric.
  Draw({ 3, 3, 3 }, { 26, 22, 16 }, {});
  MutualInformation metric(executor, samples, VolumeOf(moving, Size), {}, 2);
  metric.Evaluate(mapBuffer);
  const std::vector<float> partials = executor.Download(metric.Gradient(), std::size_t{ 24 } * metric.Blocks());
  for (int n = 0; n < 24; ++n)
  {
    const int map = n / 12;
    const int entry = n % 12;
    double    gradient = 0;
    for (int block = 0; block < metric.Blocks(); ++block)
    {
      gradient += partials[12 * (map * metric.Blocks() + block) + entry];
    }
    const double lever = entry % 4 == 3 ? 1 : 15;
    const double expected = CentralDifference(1e-6,
                                              [&](double offset)
                                              {
                                                AffineMap moved = maps[map];
                                                moved.rows[entry / 4][entry % 4] += offset;
                                                return Mutual(moved, false);
                                              });
    EXPECT_NEAR(gradient / lever, expected / lever, 5e-4) << n;
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
