#include "Intensity/Statistics.h"
#include "BackendTest.h"
#include "Intensity/Pointwise.h"
#include "Oracles.h"

#include <numeric>

namespace clreg::testing::CLREG_THIS_FILE
{
using Intensities = BackendTest;
CLREG_TEST_ON_BOTH_BACKENDS(Intensities);

TEST_P(Intensities, EveryPixelTypeBecomesFloats)
{
  for (int type = 0; type <= static_cast<int>(PixelType::Float64); ++type)
  {
    VisitPixelType(static_cast<PixelType>(type),
                   [&](auto pixel)
                   {
                     using Pixel = decltype(pixel);
                     const std::vector<Pixel> pixels = Noise<Pixel>(300, std::is_signed_v<Pixel> ? -120 : 0, 120);
                     EXPECT_TRUE(AllNear(
                       ValuesOf(ToFloat(executor, { pixels.data(), PixelTypeOf<Pixel>(), { {}, { 10, 10, 3 } }, {} })),
                       pixels, 1e-5))
                       << type;
                   });
  }
}

TEST_P(Intensities, ChangesFollowTheirRules)
{
  const Volume input = VolumeOf({ -1, 0, 2, 9, NAN, INFINITY }, { 6, 1, 1 });
  const auto   changed = [&](Change change, const Buffer & factors)
  {
    const Buffer output = executor.Allocate(6);
    ChangeValues(executor, input, change, factors, output);
    return executor.Download(output, 6);
  };
  EXPECT_EQ(changed({ CLREG_RESCALE, 1, 0.25 }, {}), (std::vector<float>{ 0, 0, 0.25, 1, 0, 1 }));
  EXPECT_EQ(changed({ CLREG_NON_ZERO }, {}), (std::vector<float>{ 1, 0, 1, 1, 0, 1 }));
  EXPECT_EQ(changed({ CLREG_ABOVE, 2 }, {}), (std::vector<float>{ 0, 0, 0, 1, 0, 1 }));
  EXPECT_EQ(changed({ CLREG_AT_MOST, 2 }, {}), (std::vector<float>{ 1, 1, 1, 0, 0, 0 }));
  EXPECT_EQ(changed({ CLREG_UNLIKE, 2, 0.5 }, {}), (std::vector<float>{ 1, 1, 0, 1, 0, 1 }));
  EXPECT_EQ(changed({ CLREG_IS_FINITE }, executor.Upload(std::vector<float>{ 1, 0, 1, 1, 1, 1 })),
            (std::vector<float>{ 1, 0, 1, 1, 0, 0 }));
}

TEST_P(Intensities, SummariesAndHistogramsCountFiniteMaskedVoxels)
{
  for (int trial = 0; trial < 8; ++trial)
  {
    const Extent       size = AnySize(trial);
    const int          bins = 1 << Between(0, 11);
    std::vector<float> values = Noise(CountOf(size), -1, 2);
    values[0] = NAN;
    values.back() = -INFINITY;
    std::vector<float> mask = Noise(values.size(), trial % 2 == 0 ? 1 : -9, 2);
    std::replace_if(
      mask.begin(), mask.end(), [](float weight) { return weight < 0; }, 0);
    mask[1] = 1;

    std::vector<float>    counted;
    std::vector<Unsigned> counts(bins);
    Index                 first = IndexOf(size);
    Index                 last{};
    for (std::ptrdiff_t n = 0; n < CountOf(size); ++n)
    {
      if (std::isfinite(values[n]) && mask[n] > 0)
      {
        counted.push_back(values[n]);
        ++counts[std::clamp(static_cast<int>(std::floor(static_cast<double>(values[n]) * bins)), 0, bins - 1)];
        for (int axis = 0; axis < 3; ++axis)
        {
          first[axis] = std::min<std::int64_t>(first[axis], std::llround(IndexAt(size, n)[axis]));
          last[axis] = std::max<std::int64_t>(last[axis], std::llround(IndexAt(size, n)[axis]));
        }
      }
    }
    const Buffer  maskBuffer = trial % 2 == 0 ? Buffer() : executor.Upload(mask);
    const Summary summary = Summarize(executor, VolumeOf(values, size), maskBuffer);
    EXPECT_EQ(summary.count, static_cast<int>(counted.size()));
    EXPECT_EQ(summary.minimum, *std::min_element(counted.begin(), counted.end()));
    EXPECT_EQ(summary.maximum, *std::max_element(counted.begin(), counted.end()));
    EXPECT_NEAR(summary.sum, std::accumulate(counted.begin(), counted.end(), 0.0), 1e-6 * summary.count);
    EXPECT_EQ(IndexOf(summary.first), first);
    EXPECT_EQ(IndexOf(summary.last), last);
    EXPECT_EQ(CountBins(executor, VolumeOf(values, size), maskBuffer, { 0, 1 }, bins), counts);
  }
}

TEST_P(Intensities, TheRobustRangeIgnoresOutliersOfAnySize)
{
  std::vector<float> values = Noise(100000, 1000, 1100);
  values[5] = 1e30F;
  values[6] = -3e38F;
  const Volume   volume = VolumeOf(values, { 100, 100, 10 });
  const Interval range = RobustRange(executor, volume, {}, Summarize(executor, volume, {}), 0.1);
  std::sort(values.begin(), values.end());
  EXPECT_NEAR(range.low, values[10000], 0.8);
  EXPECT_NEAR(range.high, values[90000], 0.8);
}

TEST_P(Intensities, TheRobustRangeOfANearlyEmptyImageIsItsWholeRange)
{
  std::vector<float> values(10000);
  values[77] = 5;
  const Volume   volume = VolumeOf(values, { 100, 100, 1 });
  const Interval range = RobustRange(executor, volume, {}, Summarize(executor, volume, {}), 0.002);
  EXPECT_EQ(std::pair(range.low, range.high), std::pair(0.0, 5.0));
}
} // namespace clreg::testing::CLREG_THIS_FILE
