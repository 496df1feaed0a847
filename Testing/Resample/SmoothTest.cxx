#include "Resample/Smooth.h"
#include "BackendTest.h"
#include "Oracles.h"
#include "Resample/Pyramid.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
std::vector<double>
Blurred(std::vector<double> values, Extent size, const Vector & sigmas)
{
  for (int axis = 0; axis < 3; ++axis)
  {
    const std::vector<double> input = values;
    const auto                radius = static_cast<int>(std::ceil(3 * sigmas[axis]));
    for (std::ptrdiff_t n = 0; n < CountOf(size) && radius > 0; ++n)
    {
      double sum = 0;
      double total = 0;
      for (int step = -radius; step <= radius; ++step)
      {
        Vector at = IndexAt(size, n);
        at[axis] += step;
        const double weight = std::exp(-0.5 * std::pow(step / sigmas[axis], 2));
        sum += weight * VoxelAt(input, size, static_cast<int>(at[0]), static_cast<int>(at[1]), static_cast<int>(at[2]));
        total += weight;
      }
      values[n] = sum / total;
    }
  }
  return values;
}
} // namespace

using Smoothing = BackendTest;
CLREG_TEST_ON_BOTH_BACKENDS(Smoothing);

TEST_P(Smoothing, AgreesWithThePlainLoop)
{
  for (int trial = 0; trial < 12; ++trial)
  {
    const Extent             size = trial == 11 ? Extent{ 301, 70, 3 } : AnySize(trial);
    const std::vector<float> values = Noise(CountOf(size));
    const Vector sigmas{ Uniform(0.2, trial % 4 == 3 ? 20 : 3), trial == 0 ? 0 : Uniform(0.2, 3), Uniform(0.2, 6) };
    EXPECT_TRUE(AllNear(ValuesOf(Smooth(executor, VolumeOf(values, size), sigmas)),
                        Blurred({ values.begin(), values.end() }, size, sigmas), 2e-6))
      << trial;
  }
}

TEST_P(Smoothing, SplitLaunchesGiveTheSameBits)
{
  const Volume             volume = VolumeOf(Noise(CountOf({ 70, 50, 30 })), { 70, 50, 30 });
  const std::vector<float> whole = ValuesOf(Smooth(executor, volume, { 2, 2, 2 }));
  executor.LimitLaunches(600);
  EXPECT_TRUE(ValuesOf(Smooth(executor, volume, { 2, 2, 2 })) == whole);
}

TEST_P(Smoothing, APyramidLevelKeepsItsCornersAndItsThickSlices)
{
  const Extent             size{ 61, 41, 12 };
  const std::vector<float> values = Noise(CountOf(size));
  const Volume             volume{ executor.Upload(values), size, AffineMap::Scaling({ 1, 1.5, 5 }) };
  const Volume             level = Shrink(executor, volume, CoarserGrid(volume, 3));
  ASSERT_EQ(IndexOf(level.size), (Index{ 21, 21, 12 }));
  EXPECT_EQ(level.indexToWorld({ 20, 20, 11 }), volume.indexToWorld({ 60, 40, 11 }));

  const std::vector<double> blurred =
    Blurred({ values.begin(), values.end() }, size, { std::sqrt(2.0), std::sqrt(0.75), 0 });
  std::vector<double> expected(CountOf(level.size));
  for (std::ptrdiff_t n = 0; n < CountOf(level.size); ++n)
  {
    expected[n] = LinearAt(blurred, size, AffineMap::Scaling({ 3, 2, 1 })(IndexAt(level.size, n)));
  }
  EXPECT_TRUE(AllNear(ValuesOf(level), expected, 2e-6));
}
} // namespace clreg::testing::CLREG_THIS_FILE
