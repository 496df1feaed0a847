#include "Metric/GradientFields.h"
#include "BackendTest.h"
#include "Metric/ShiftScores.h"
#include "Oracles.h"
#include "Painted.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
class EdgeMetrics : public BackendTest
{
protected:
  Volume
  Waves(Extent size, const AffineMap & indexToWorld, const std::function<double(const Vector &)> & valueAt)
  {
    const std::vector<double> values = NumbersOf(Painted(size, indexToWorld, valueAt));
    return { executor.Upload(std::vector<float>(values.begin(), values.end())), size, indexToWorld };
  }
};

double
DotOf(const Vector & a, const Vector & b)
{
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// Of a quadratic B-spline over the voxels, per millimetre along the image's axes.
Vector
GradientAt(const std::vector<float> & values, const Volume & image, const Vector & at)
{
  const auto kernel = [](double t)
  { return std::abs(t) < 0.5 ? 0.75 - t * t : std::pow(std::max(1.5 - std::abs(t), 0.0), 2) / 2; };
  Vector gradient{};
  for (int axis = 0; axis < (image.size.z > 1 ? 3 : 2); ++axis)
  {
    const auto valueAt = [&](double offset)
    {
      Vector p = at;
      p[axis] += offset;
      return SumAround(
        p, 2,
        [&](int x, int y, int z)
        { return kernel(p[0] - x) * kernel(p[1] - y) * kernel(p[2] - z) * VoxelAt(values, image.size, x, y, z); });
    };
    gradient[axis] = CentralDifference(1e-5, valueAt) / image.indexToWorld.Scales()[axis];
  }
  return gradient;
}

double
MeanGradientOf(const std::vector<float> & values, const Volume & image)
{
  const Extent  size = image.size;
  const Lattice lattice = LatticeOver({}, { size.x - 1.0, size.y - 1.0, size.z - 1.0 }, 8192);
  double        sum = 0;
  double        count = 0;
  for (int n = 0; n < CountOf(lattice.cells); ++n)
  {
    const Vector at{ SamplePosition(&lattice, n, 0), SamplePosition(&lattice, n, 1), SamplePosition(&lattice, n, 2) };
    const auto   isInside = [&](int axis)
    { return AlongAxis(size, axis) == 1 || (at[axis] >= 0.5 && at[axis] <= AlongAxis(size, axis) - 1.5); };
    if (isInside(0) && isInside(1) && isInside(2))
    {
      sum += Distance(GradientAt(values, image, at), {});
      ++count;
    }
  }
  return sum / count + 1e-4 / image.indexToWorld.Scales()[0];
}
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(EdgeMetrics);

TEST_P(EdgeMetrics, GradientFieldsFollowAPlainLoopAndFiniteDifferences)
{
  for (const Extent size : { Extent{ 22, 20, 18 }, Extent{ 31, 26, 1 } })
  {
    const double deep = size.z > 1 ? 1 : 0;
    const Volume fixed = Waves(size, Centred(size, { 1.5, 1.2, 1 + deep }), Texture);
    const Volume moving =
      Waves(size, Centred(size, { 1.3, 1.6, 1 + deep }), [](const Vector & p) { return 1 - Texture(p); });
    const Lattice   lattice = LatticeOver({ 5, 5, 5 * deep }, { size.x - 6.0, size.y - 6.0, 12 * deep }, 1500);
    const Samples   samples = DrawSamples(executor, fixed, {}, lattice, Compile<float>({}, fixed.indexToWorld, {}));
    const AffineMap map = moving.indexToWorld.Inverse() * AffineMap::Translation({ 1, -0.6, 0.4 * deep }) *
                          Rotation(7, { deep, -deep, 2 }) * AffineMap::Scaling({ 1.05, 0.95, 1 });
    const std::array values{ ValuesOf(fixed), ValuesOf(moving) };
    const std::array floors{ MeanGradientOf(values[0], fixed), MeanGradientOf(values[1], moving) };
    const auto       plainValue = [&](const AffineMap & toIndex)
    {
      const AffineMap turn = (moving.indexToWorld * toIndex).Inverse().Transposed();
      const double    chance = 1 / (2 + deep);
      double          sum = 0;
      for (int n = 0; n < samples.count; ++n)
      {
        const Vector at{ SamplePosition(&lattice, n, 0), SamplePosition(&lattice, n, 1),
                         SamplePosition(&lattice, n, 2) };
        const Vector f = GradientAt(values[0], fixed, at);
        const Vector g = GradientAt(values[1], moving, toIndex(fixed.indexToWorld(at)));
        const double squaredCosine = std::pow(DotOf(turn(f), g), 2) / (DotOf(turn(f), turn(f)) * DotOf(g, g));
        sum += (squaredCosine - chance) /
               ((1 + floors[0] * floors[0] / DotOf(f, f)) * (1 + floors[1] * floors[1] / DotOf(g, g)));
      }
      return sum / (samples.count * (1 - chance));
    };

    GradientFields metric(executor, samples, { fixed, {} }, fixed.indexToWorld, { moving, {} }, 1, 2);
    metric.Evaluate(executor.Upload(std::vector{ ToPointMap<float>({}), ToPointMap<float>(map) }));
    EXPECT_EQ(metric.Fits()[1].samples, samples.count);
    EXPECT_NEAR(metric.Fits()[1].value, plainValue(map), 1e-4);
    const std::vector<float> partials = executor.Download(metric.Gradient(), std::size_t{ 24 } * samples.Blocks());
    for (int entry = 0; entry < (size.z > 1 ? 12 : 8); entry += size.z == 1 && entry % 4 == 1 ? 2 : 1)
    {
      const auto changed = [&](double offset)
      {
        AffineMap other = map;
        other.rows[entry / 4][entry % 4] += offset;
        return plainValue(other);
      };
      double actual = 0;
      for (int block = samples.Blocks(); block < 2 * samples.Blocks(); ++block)
      {
        actual += partials[12 * block + entry];
      }
      EXPECT_NEAR(actual, CentralDifference(1e-4, changed), 5e-4) << entry;
    }
  }
}

TEST_P(EdgeMetrics, GradientFieldsSeeNothingOfWhatIsMasked)
{
  constexpr Extent size{ 24, 20, 9 };
  const Volume     fixed = Waves(size, {}, Texture);
  const Buffer     mask = Waves(size, {}, [](const Vector & p) { return p[0] < 12 ? 1 : 0; }).values;
  const Samples    samples =
    DrawSamples(executor, fixed, {}, LatticeOver({}, { 23, 19, 8 }, 3000), Compile<float>({}, {}, {}));
  const auto fitBeside = [&](double beyond)
  {
    const Volume   moving = Waves(size, {}, [=](const Vector & p) { return p[0] < 12 ? Texture(p) : beyond; });
    GradientFields metric(executor, samples, { fixed, {} }, {}, { moving, mask }, 1, 1);
    metric.Evaluate(executor.Upload(std::vector{ ToPointMap<float>({}) }));
    return metric.Fits().front();
  };
  EXPECT_GT(fitBeside(0).value, 0.03);
  EXPECT_EQ(fitBeside(0).value, fitBeside(1).value);
  EXPECT_LT(fitBeside(0).samples, samples.count / 2);
}

TEST_P(EdgeMetrics, ShiftScoresFollowAPlainLoopAndPeakAtTheShift)
{
  for (const Extent size : { Extent{ 25, 21, 15 }, Extent{ 45, 33, 1 } })
  {
    const int                deep = size.z > 1 ? 1 : 0;
    const auto               pattern = [](const Vector & p) { return Texture({ 2 * p[0], 2 * p[1], 2 * p[2] }); };
    const PooledEdges        fixed(executor, Waves(size, {}, pattern), {}, 2);
    const PooledEdges        moving(executor,
                                    Waves(size, {},
                                          [&](const Vector & p) {
                                     return 1 - pattern({ p[0] - 6, p[1] + 4, p[2] - 2 * deep });
                                   }),
                                    {}, 2);
    const Index              first{ -9, -3, -deep };
    const Extent             counts{ 19, 6, 1 + 2 * deep };
    std::vector<std::size_t> cells(fixed.tensors.size());
    std::iota(cells.begin(), cells.end(), 0);
    ShiftScores search(moving, first, counts);
    search.AddGroup(fixed, cells, {});
    const std::vector<float> scores = search.Scores(executor);

    // Of the two tensors without their traces.
    const auto productOf = [deep](const PooledEdges::Tensor & a, const PooledEdges::Tensor & b)
    {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0) -
             1.0 * (a[0] + a[4] + a[8]) * (b[0] + b[4] + b[8]) / (2 + deep);
    };
    std::vector<double> expected(scores.size());
    std::vector<double> variances(scores.size());
    for (std::ptrdiff_t shift = 0; shift < CountOf(counts); ++shift)
    {
      for (const std::size_t cell : cells)
      {
        Index at{};
        bool  isInside = true;
        for (int axis = 0; axis < 3; ++axis)
        {
          at[axis] = first[axis] + std::llround(IndexAt(counts, shift)[axis] +
                                                IndexAt(fixed.size, static_cast<std::ptrdiff_t>(cell))[axis]);
          isInside = isInside && at[axis] >= 0 && at[axis] < AlongAxis(moving.size, axis);
        }
        if (isInside)
        {
          const PooledEdges::Tensor & a = fixed.tensors[cell];
          const PooledEdges::Tensor & b = moving.tensors[(at[2] * moving.size.y + at[1]) * moving.size.x + at[0]];
          expected[shift] += productOf(a, b);
          variances[shift] += productOf(a, a) * productOf(b, b);
        }
      }
    }
    const double floor = *std::max_element(variances.begin(), variances.end()) / 10;
    std::transform(expected.begin(), expected.end(), variances.begin(), expected.begin(),
                   [=](double sum, double variance) { return sum / std::sqrt(variance + floor); });
    EXPECT_TRUE(AllNear(scores, expected, 2e-3));
    EXPECT_EQ(IndexAt(counts, std::max_element(scores.begin(), scores.end()) - scores.begin()),
              (Vector{ 12, 1, 2.0 * deep }));
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
