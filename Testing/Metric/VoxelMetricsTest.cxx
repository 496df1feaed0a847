#include "BackendTest.h"
#include "Metric/DenseInformation.h"
#include "Metric/SampledMoments.h"
#include "Metric/SelfSimilarity.h"
#include "Oracles.h"
#include "Shapes.h"

#include <map>
#include <numeric>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
using Values = std::vector<double>;

double
Mean(const Values & a, const Values & b, const std::function<double(double, double)> & term)
{
  double sum = 0;
  double count = 0;
  for (std::size_t n = 0; n < a.size(); ++n)
  {
    sum += a[n] >= 0 ? term(a[n], b[n]) : 0;
    count += a[n] >= 0 ? 1 : 0;
  }
  return sum / count;
}

double
PlainMoments(MomentRule rule, const Values & a, const Values & b)
{
  const double meanA = Mean(a, b, [](double u, double) { return u; });
  const double meanB = Mean(a, b, [](double, double v) { return v; });
  const double varianceA = Mean(a, b, [=](double u, double) { return std::pow(u - meanA, 2); });
  const double varianceB = Mean(a, b, [=](double, double v) { return std::pow(v - meanB, 2); });
  return rule.kind == CLREG_CORRELATION
           ? Mean(a, b, [=](double u, double v) { return (u - meanA) * (v - meanB); }) /
               std::sqrt(varianceA * varianceB)
           : -Mean(a, b, [=](double u, double v) { return std::pow(u - rule.gain * v - rule.offset, 2); }) /
               (rule.kind == CLREG_SQUARES ? 1 : varianceA);
}

double
PlainInformation(int bins, const Values & a, const Values & b)
{
  constexpr Extent table{ CLREG_BINS, CLREG_BINS, 1 };
  Values           counts(CountOf(table));
  for (std::size_t n = 0; n < a.size(); ++n)
  {
    for (int column = 0; column < bins && a[n] >= 0; ++column)
    {
      counts[static_cast<int>(a[n] * bins) * table.x + column] +=
        std::max(1 - std::abs(b[n] * (bins - 1) - column), 0.0);
    }
  }
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  Values       joint(counts.size());
  Values       rows(table.y);
  Values       columns(table.x);
  for (int cell = 0; cell < CountOf(table); ++cell)
  {
    for (int tap = 0; tap < 9; ++tap)
    {
      joint[cell] += (tap % 3 == 1 ? 4 : 1) * (tap / 3 == 1 ? 4 : 1) / (36 * total) *
                     counts[std::clamp(cell / table.x + tap / 3 - 1, 0, table.y - 1) * table.x +
                            std::clamp(cell % table.x + tap % 3 - 1, 0, table.x - 1)];
    }
    rows[cell / table.x] += joint[cell];
    columns[cell % table.x] += joint[cell];
  }
  double information = 0;
  for (int cell = 0; cell < CountOf(table); ++cell)
  {
    information +=
      joint[cell] > 0 ? joint[cell] * std::log(joint[cell] / rows[cell / table.x] / columns[cell % table.x]) : 0;
  }
  return information;
}

class PlainSelfSimilarity
{
public:
  PlainSelfSimilarity(Extent size, const Values & fixed)
    : m_Size(IndexOf(size))
    , m_Fixed(fixed)
  {
  }

  double
  operator()(const Values & warped) const
  {
    Values terms(warped.size());
    for (std::size_t n = 0; n < terms.size(); ++n)
    {
      const Vector at = IndexAt(ExtentOf(m_Size), static_cast<std::ptrdiff_t>(n));
      const Index  voxel{ std::llround(at[0]), std::llround(at[1]), std::llround(at[2]) };
      if (Counts(voxel))
      {
        const Values a = Describe(m_Fixed, voxel);
        const Values b = Describe(warped, voxel);
        terms[n] = -Mean(a, b, [](double u, double v) { return (u - v) * (u - v); });
      }
    }
    return Mean(m_Fixed, terms, [](double, double term) { return term; });
  }

private:
  // No step is taken along an axis of one or two voxels.
  Index
  Step(Index voxel, int axis, int by) const
  {
    voxel[axis] = m_Size[axis] > 2 ? std::clamp<std::int64_t>(voxel[axis] + by, 0, m_Size[axis] - 1) : voxel[axis];
    return voxel;
  }

  double
  Beside(const Values & image, const Index & voxel, int side) const
  {
    const Index at = Step(voxel, side / 2, side % 2 * 2 - 1);
    return image[(at[2] * m_Size[1] + at[1]) * m_Size[0] + at[0]];
  }

  bool
  Counts(const Index & voxel) const
  {
    bool counts = m_Fixed[(voxel[2] * m_Size[1] + voxel[1]) * m_Size[0] + voxel[0]] >= 0;
    for (int side = 0; side < 6; ++side)
    {
      counts = counts && Beside(m_Fixed, voxel, side) >= 0 &&
               (m_Size[side / 2] <= 2 || Step(voxel, side / 2, side % 2 * 2 - 1) != voxel);
    }
    return counts;
  }

  Values
  Describe(const Values & image, const Index & voxel) const
  {
    Values distances(12);
    for (int tap = 0; tap < 27; ++tap)
    {
      const Index  at = Step(Step(Step(voxel, 0, tap % 3 - 1), 1, tap / 3 % 3 - 1), 2, tap / 9 - 1);
      const double weight =
        Counts(at) ? (tap % 3 == 1 ? 2 : 1) * (tap / 3 % 3 == 1 ? 2 : 1) * (tap / 9 == 1 ? 2 : 1) / 64.0 : 0;
      auto distance = distances.begin();
      for (int first = 0; first < 6; ++first)
      {
        for (int second = first / 2 * 2 + 2; second < 6; ++second)
        {
          *distance++ += weight * std::pow(Beside(image, at, first) - Beside(image, at, second), 2);
        }
      }
    }
    const double mean = std::accumulate(distances.begin(), distances.end(), 0.0) / 12 + 1e-4;
    std::transform(distances.begin(), distances.end(), distances.begin(),
                   [=](double d) { return std::exp(-d / mean); });
    return distances;
  }

  Index          m_Size;
  const Values & m_Fixed;
};

class VoxelMetrics : public BackendTest
{
protected:
  Buffer
  Draw(Extent size)
  {
    const std::vector<float> drawn = Noise(CountOf(size), -0.05, 0.999);
    fixed.assign(drawn.begin(), drawn.end());
    warped.clear();
    for (double & value : fixed)
    {
      value = value < 0 ? -1 : value;
      warped.push_back(static_cast<float>(value < 0 ? 0 : 0.5 * value * value + Uniform(0.01, 0.45)));
    }
    return executor.Upload(std::vector<float>(fixed.begin(), fixed.end()));
  }

  void
  ExpectAgreement(VoxelMetric && metric, const std::function<double(const Values &)> & plain, double tolerance)
  {
    const Buffer buffer = executor.Upload(std::vector<float>(warped.begin(), warped.end()));
    EXPECT_NEAR(metric.Value(buffer), plain(warped), 1e-4);
    metric.Differentiate(buffer);
    const std::vector<float> derivatives = executor.Download(buffer, warped.size());
    const auto               counted =
      static_cast<double>(std::count_if(fixed.begin(), fixed.end(), [](double a) { return a >= 0; }));
    double largest = 0;
    for (int probe = 0; probe < 20; ++probe)
    {
      const int    n = probe == 0 ? 0 : Between(0, static_cast<int>(warped.size()) - 1);
      Values       moved = warped;
      const double expected = CentralDifference(1e-6,
                                                [&](double offset)
                                                {
                                                  moved[n] = warped[n] + offset;
                                                  return counted * plain(moved);
                                                });
      EXPECT_NEAR(derivatives[n], expected, tolerance) << n;
      largest = std::max(largest, std::abs(expected));
    }
    EXPECT_GT(largest, 20 * tolerance);
  }

  Values fixed;
  Values warped;
};

const std::array Rules{ MomentRule{ CLREG_CORRELATION, 1, 0 }, MomentRule{ CLREG_RELATIVE_SQUARES, 1.25F, -0.125F },
                        MomentRule{ CLREG_SQUARES, 1.25F, -0.125F } };
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(VoxelMetrics);

TEST_P(VoxelMetrics, CorrelationAndMeanSquaresAgreeWithThePlainLoopAndFiniteDifferences)
{
  for (const Extent size : { Extent{ 61, 35, 7 }, Extent{ 9, 5, 1 } })
  {
    for (const MomentRule rule : Rules)
    {
      ExpectAgreement(
        GlobalMoments(executor, Draw(size), static_cast<int>(CountOf(size)), rule),
        [&](const Values & b) { return PlainMoments(rule, fixed, b); }, 1e-3);
    }
  }
}

TEST_P(VoxelMetrics, MutualInformationAgreesWithThePlainLoopAndFiniteDifferences)
{
  constexpr Extent size{ 41, 35, 7 };
  for (const int bins : { 32, 11 })
  {
    ExpectAgreement(
      DenseInformation(executor, Draw(size), size, bins),
      [&](const Values & b) { return PlainInformation(bins, fixed, b); }, 0.02);
  }
}

TEST_P(VoxelMetrics, MutualInformationOfALargeImageIsEstimatedFromPartOfIt)
{
  constexpr Extent size{ 128, 96, 100 };
  DenseInformation metric(executor, Draw(size), size, 32);
  EXPECT_NEAR(metric.Value(executor.Upload(std::vector<float>(warped.begin(), warped.end()))),
              PlainInformation(32, fixed, warped), 3e-3);
}

TEST_P(VoxelMetrics, SelfSimilarityAgreesWithThePlainLoopAndFiniteDifferences)
{
  for (const Extent size : { Extent{ 19, 6, 5 }, Extent{ 12, 21, 1 }, Extent{ 2, 9, 8 } })
  {
    ExpectAgreement(SelfSimilarity(executor, Draw(size), size), PlainSelfSimilarity(size, fixed), 2e-4);
  }
}

TEST_P(VoxelMetrics, SampledMomentsFollowFiniteDifferencesOfTheirMap)
{
  constexpr Extent   size{ 30, 26, 20 };
  std::vector<float> image(CountOf(size));
  for (std::ptrdiff_t n = 0; n < CountOf(size); ++n)
  {
    image[n] = static_cast<float>(Texture(IndexAt(size, n)));
  }
  const Samples            samples = DrawSamples(executor, VolumeOf(image, size), {},
                                                 LatticeOver({ 4, 4, 4 }, { 25, 21, 15 }, 3000), Compile<float>({}, {}, {}));
  const int                count = samples.count;
  const std::vector<float> planes = executor.Download(samples.planes, std::size_t{ 4 } * count);
  const AffineMap          map = AffineMap::Translation({ 0.8, -0.6, 0.4 }) * Rotation(4, { 1, 2, 3 }, { 15, 13, 10 });
  for (const MomentRule rule : Rules)
  {
    const auto plain = [&](int entry, double offset)
    {
      AffineMap moved = map;
      moved.rows[entry / 4][entry % 4] += offset;
      Values values(count);
      for (int n = 0; n < count; ++n)
      {
        values[n] = LinearAt(image, size, moved({ planes[n], planes[n + count], planes[n + 2 * count] }));
      }
      return PlainMoments(rule, Values(planes.end() - count, planes.end()), values);
    };
    SampledMoments metric(executor, samples, VolumeOf(image, size), {}, rule);
    metric.Evaluate(executor.Upload(std::vector{ ToPointMap<float>(map) }));
    EXPECT_NEAR(metric.Result().value, plain(0, 0), 1e-4);
    const std::vector<float> partials = executor.Download(metric.Gradient(), std::size_t{ 12 } * metric.Blocks());
    for (int entry = 0; entry < 12; ++entry)
    {
      double gradient = 0;
      for (int block = 0; block < metric.Blocks(); ++block)
      {
        gradient += partials[12 * block + entry] / static_cast<double>(count);
      }
      EXPECT_NEAR(gradient, CentralDifference(1e-6, [&](double offset) { return plain(entry, offset); }), 1e-3)
        << entry;
    }
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
