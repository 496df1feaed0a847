#include "BackendTest.h"
#include "Oracles.h"
#include "Shapes.h"
#include "Transform/Extend.h"
#include "Transform/MapGrid.h"
#include "Transform/SplineTranspose.h"
#include "clregErrors.h"
#include "clregMapPoints.h"

namespace clreg::testing::CLREG_THIS_FILE
{
using Chains = BackendTest;
CLREG_TEST_ON_BOTH_BACKENDS(Chains);

TEST_P(Chains, MapAGridAsThePlainLoopDoes)
{
  for (int trial = 0; trial < 8; ++trial)
  {
    const Extent    size = AnySize(trial);
    const Vector    axis = size.z == 1 ? Vector{ 0, 0, 1 } : Vector{ 1, 2, 3 };
    const AffineMap grid = Rotation(Uniform(0, 90), axis) * AffineMap::Scaling({ 0.7, 1.1, 2.5 });
    Chain           chain{ RandomSpline(random, size, grid, Uniform(2, 9), 2), Rotation(5, axis) };
    if (trial % 2 == 1)
    {
      chain.emplace_back(RandomSpline(random, { size.x / 2 + 1, size.y, size.z }, grid, 4.3, 1));
    }
    const CompiledChain<float> compiled = Compile<float>(Pack<float>(executor, chain), grid, grid.Inverse());
    EXPECT_EQ(compiled.isAligned, trial % 2 == 0);
    const Buffer field = executor.Allocate(3 * CountOf(size));
    MapGrid(executor, compiled, size, field);

    std::vector<double> expected(3 * CountOf(size));
    for (std::ptrdiff_t n = 0; n < CountOf(size); ++n)
    {
      const Vector mapped = grid.Inverse()(Through(chain, grid(IndexAt(size, n))));
      for (int component = 0; component < 3; ++component)
      {
        expected[component * CountOf(size) + n] = mapped[component];
      }
    }
    EXPECT_TRUE(AllNear(executor.Download(field, expected.size()), expected, 1e-4)) << trial;
  }
}

TEST_P(Chains, SurvivePackingAndUnpacking)
{
  const Spline spline =
    RandomSpline(random, { 9, 8, 7 }, Rotation(30, { 1, 1, 0 }) * AffineMap::Scaling({ 1, 2, 3 }), 3, 5);
  const PackedChain packed = Pack<float>(executor, { RandomSpline(random, { 4, 4, 4 }, {}, 2, 1), spline });
  const Spline      back = std::get<Spline>(Unpack(executor, { { packed.steps[1] }, packed.controlPoints }, 1).front());
  const auto        valuesOf = [](const Spline & of)
  { return std::vector(of.coefficients.get(), of.coefficients.get() + 3 * of.KnotCount()); };
  EXPECT_TRUE(AllNear(valuesOf(back), valuesOf(spline), 1e-6));
}

TEST_P(Chains, TransposeGathersEachControlPointsWeightedVoxels)
{
  for (int trial = 0; trial < 6; ++trial)
  {
    const Extent size{ Between(2, 70), Between(2, 12), trial % 3 == 2 ? 1 : Between(2, 9) };
    const auto   axisOf = [&](int voxels)
    {
      const int cells = Between(1, std::max(1, voxels / 2));
      return voxels == 1 ? GridAxis{ 1, 0, 1, 1 }
                         : GridAxis{ static_cast<float>(cells) / static_cast<float>(voxels - 1), 1, voxels, cells + 3 };
    };
    const std::array         axes{ axisOf(size.x), axisOf(size.y), axisOf(size.z) };
    const Extent             controlPoints{ axes[0].controlPoints, axes[1].controlPoints, axes[2].controlPoints };
    const std::vector<float> weights = Noise(CountOf(size), -1, 1);
    const std::vector<float> gradients = GradientNoise(3 * CountOf(size));

    std::vector<double> expected(4 * CountOf(controlPoints));
    for (std::ptrdiff_t pair = 0; pair < CountOf(controlPoints) * CountOf(size); ++pair)
    {
      const std::ptrdiff_t controlPoint = pair / CountOf(size);
      const std::ptrdiff_t voxel = pair % CountOf(size);
      double               weight = weights[voxel];
      for (int axis = 0; axis < (size.z > 1 ? 3 : 2); ++axis)
      {
        weight *=
          CubicBasis(IndexAt(size, voxel)[axis] * axes[axis].scale + 1 - IndexAt(controlPoints, controlPoint)[axis]);
      }
      for (int component = 0; component < 3; ++component)
      {
        expected[4 * controlPoint + component] += weight * gradients[component * CountOf(size) + voxel];
      }
    }
    const SplineTranspose transpose(executor, axes);
    const Buffer          gradient = transpose.Apply(executor.Upload(weights), UploadGradients(gradients),
                                                     executor.Allocate(SplineTranspose::ScratchFloats(executor, axes)));
    EXPECT_TRUE(AllNear(executor.Download(gradient, expected.size()), expected, 2e-5)) << trial;
  }
}

TEST(Extending, KeepsWhatASplineDoesOnItsGridAndGoesOnBeyond)
{
  std::mt19937 random(1); // NOLINT(cert-msc51-cpp)
  const Chain  given{ RandomSpline(random, { 20, 16, 12 }, {}, 4, 3) };
  const Chain  extended = Extended(given, 0.1);
  for (int n = 0; n < 20; ++n)
  {
    const Vector point{ 1.0 * n, 15 - 0.7 * n, 0.55 * n };
    EXPECT_LT(Distance(Through(extended, point), Through(given, point)), 1e-12);
  }
  const auto & spline = std::get<Spline>(given[0]);
  const Vector edge = spline.knotToWorld({ 1.001, 3, 3 });
  const Vector beyond = spline.knotToWorld({ 0.999, 3, 3 });
  EXPECT_GT(Distance(Through(given, beyond), Through(given, edge)), 0.1);
  EXPECT_LT(Distance(Through(extended, beyond), Through(given, edge)), 0.02);
  EXPECT_EQ(KnotCountOf(Extended(given, 100)), KnotCountOf(given));

  // Its first value already moves its edge, so no other is read.
  const auto   first = std::make_shared<double>(5);
  const Spline huge{ {}, { 500, 500, 400 }, first };
  EXPECT_TRUE(ThrowsWith<InputError>("too many to continue", [&] { Extended({ huge }, 0.1); }));
}

TEST(Points, KeepDoublePrecisionThroughAChain)
{
  std::mt19937        random(1); // NOLINT(cert-msc51-cpp)
  const Chain         chain{ RandomSpline(random, { 20, 20, 20 }, AffineMap::Translation({ 1e5, 0, 0 }), 4, 3),
                     Rotation(20, { 0, 1, 1 }) };
  std::vector<Vector> points(150);
  for (int n = 0; n < 150; ++n)
  {
    points[n] = { 1e5 + 0.17 * n - 3, 0.11 * n, 19 - 0.1 * n };
  }
  std::vector<Vector> mapped = points;
  MapPoints({}, chain, mapped);
  for (std::size_t n = 0; n < points.size(); ++n)
  {
    const Vector expected = Through(chain, points[n]);
    EXPECT_LT(std::hypot(mapped[n][0] - expected[0], mapped[n][1] - expected[1], mapped[n][2] - expected[2]), 1e-8);
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
