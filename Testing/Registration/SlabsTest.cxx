#include "Models/Slabs.h"
#include "BackendTest.h"
#include "Compute/Text.h"
#include "Models/Field.h"
#include "Oracles.h"
#include "Painted.h"
#include "Resample/Pyramid.h"
#include "Shapes.h"

namespace clreg::testing::CLREG_THIS_FILE
{
using Slabs = BackendTest;
CLREG_TEST_ON_BOTH_BACKENDS(Slabs);

TEST_P(Slabs, LieOnTheWholeGridAndKeepEachPlaneOnce)
{
  for (int trial = 0; trial < 20; ++trial)
  {
    const Volume   level{ {}, { 5, 4, Between(70, 200) }, Rotation(Uniform(0, 90), { 1, 2, 3 }) };
    const LinkGrid whole(level, 3, { 3, 3, Uniform(2, 5) });
    const auto     most = static_cast<std::ptrdiff_t>(Uniform(0.7, 1.1) * static_cast<double>(CountOf(level.size)));
    const std::vector<float> expected = Noise(4 * CountOf(whole.layout.size));
    const Buffer             all = executor.Zeros(expected.size());
    int                      kept = 0;
    for (const auto & slab : SlabsOf(level, whole, most))
    {
      EXPECT_LE(CountOf(slab.voxels.size), most);
      EXPECT_EQ(std::exchange(kept, slab.endOfKept), slab.firstKept);
      for (const int z : { 0, slab.voxels.size.z - 1 })
      {
        const Vector world = slab.voxels.indexToWorld({ 0, 0, 1.0 * z });
        const double knot = slab.grid.layout.knotToWorld.Inverse()(world)[2];
        EXPECT_LT(Distance(world, level.indexToWorld({ 0, 0, 1.0 * (slab.firstSlice + z) })), 1e-9);
        EXPECT_NEAR(knot + slab.firstPlane, whole.layout.knotToWorld.Inverse()(world)[2], 1e-9);
        EXPECT_NEAR(slab.grid.axes[2].scale * static_cast<float>(z) + slab.grid.axes[2].offset + 3, knot, 1e-4);
      }
      const auto first = expected.begin() + 4 * CountOf({ whole.layout.size.x, whole.layout.size.y, slab.firstPlane });
      slab.Keep(executor, executor.Upload(std::vector(first, first + 4 * CountOf(slab.grid.layout.size))), all, 0);
    }
    EXPECT_EQ(executor.Download(all, expected.size()), expected);
    EXPECT_TRUE(SlabsOf(level, whole, 100).empty());
  }
}

TEST_P(Slabs, AFieldFromEveryOtherVoxelFollowsTheChain)
{
  for (const Vector & spacing : { Vector{ 1, 1, 1 }, Vector{ 1, 1, 4 } })
  {
    const Volume grid{ {}, { 21, 18, 13 }, Centred({ 21, 18, 13 }, spacing) };
    const Extent wide{ 90, 90, 90 };
    const Chain chain{ RandomSpline(random, wide, Centred(wide), 5, 1), RandomSpline(random, wide, Centred(wide), 9, 3),
                       Rotation(9, { 1, 1, 0 }) };
    const std::ptrdiff_t count = CountOf(Field::PaddedSize(grid.size));
    const Field          field(grid, executor.Allocate(3 * count));
    std::vector<double>  expected(3 * count);
    for (std::ptrdiff_t n = 0; n < 3 * count; ++n)
    {
      expected[n] = Through(chain, field.paddedToWorld(IndexAt(field.layout.padded, n % count)))[n / count];
    }
    for (const bool isSmooth : { false, true })
    {
      FillField(executor, field, Pack<float>(executor, chain), isSmooth, executor.Allocate(3 * count));
      const std::vector<float> actual = executor.Download(field.positions, 3 * count);
      EXPECT_TRUE(AllNear(actual, expected, isSmooth ? 0.03 : 1e-4));
      EXPECT_NE(static_cast<bool>(AllNear(actual, expected, 1e-4)), isSmooth);
    }
  }
}

TEST(SmallDevice, ShrinksAnImageOneAxisAtATime)
{
  const std::shared_ptr<Device> device = OpenDevice({ Backend::OpenCL, 1, {}, {} });
  const Executor                executor(device.get(), 1);
  const Image                   image = Painted({ 101, 90, 80 }, {}, Texture);
  const Volume                  volume{ executor.Borrow(image.view.pixels, image.view.Bytes()), { 101, 90, 80 }, {} };
  const Volume                  grid = CoarserGrid(volume, 2);
  const auto shrunk = [&] { return executor.Download(Shrink(executor, volume, grid).values, CountOf(grid.size)); };
  const std::vector<float> expected = shrunk();
  ReleaseIdleMemory();
  const ScopedVariable limit("CLREG_DEVICE_MEMORY_MB", "8"); // Less than three images.
  EXPECT_TRUE(AllNear(shrunk(), expected, 1e-5));
}

TEST(SmallDevice, FitsADeformationInSlabsAsWellAsWhole)
{
  const Extent    size{ 40, 36, 120 };
  const AffineMap grid = Centred(size);
  const auto      bent = [](const Vector & p) {
    return Vector{ p[0] + 1.2 * std::sin(p[2] / 9), p[1], p[2] + std::cos(p[2] / 11) };
  };
  const Image          fixed = Painted(size, grid, [&](const Vector & p) { return Texture(bent(p)); });
  const Image          moving = Painted(size, grid, Texture);
  RegistrationSettings settings;
  settings.plan.start.method = StartKind::Headers;
  settings.plan.stages = { { TransformKind::BSpline,
                             { { "lncc" }, { "diffusion", 0.1 }, { "strain", 0.2 } },
                             { { 2, 8, 0.3, 0, 1, { 10, 10, 10 } }, { 1, 6, 0.3, 0, 2, { 5, 5, 5 } } } } };
  const auto worstError = [&](bool isInSlabs)
  {
    const Image              warped = fixed.Blank(PixelType::Float32);
    const RegistrationResult fit = Register({ Backend::OpenCL, 2, {}, {} }, { fixed.View(), {}, "fixed", {} },
                                            { moving.View(), {}, "moving", {} }, settings, warped.view);
    EXPECT_EQ(fit.report.backend.used, Backend::OpenCL);
    EXPECT_EQ(Joined(fit.report.warnings, " ").find("overlapping slabs") != std::string::npos, isInSlabs);
    double worst = 0; // Of the slices' means, so that a seam would show.
    for (int z = -50; z <= 50; ++z)
    {
      double sum = 0;
      for (int n = 0; n < 25; ++n)
      {
        const Vector at = IndexAt({ 5, 5, 1 }, n);
        const Vector point{ 5 * at[0] - 10, 5 * at[1] - 10, 1.0 * z };
        sum += Distance(Through(fit.transform, point), bent(point));
      }
      worst = std::max(worst, sum / 25);
    }
    return worst;
  };
  const double whole = worstError(false);
  EXPECT_LT(whole, 0.4);
  ReleaseIdleMemory();
  const ScopedVariable limit("CLREG_DEVICE_MEMORY_MB", "7");
  EXPECT_LT(worstError(true), 1.1 * whole);
}
} // namespace clreg::testing::CLREG_THIS_FILE
