#include "Resample/Warp.h"
#include "BackendTest.h"
#include "Oracles.h"
#include "Shapes.h"
#include "clregErrors.h"

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
class Warping : public BackendTest
{
protected:
  template <typename TOutput, typename TInput>
  std::vector<TOutput>
  Resampled(const std::vector<TInput> & input, Extent size, const Chain & chain, const ResampleSettings & settings)
  {
    std::vector<TOutput> output(input.size());
    const Region         region{ {}, IndexOf(size) };
    const BackendReport  report = Resample(execution, { input.data(), PixelTypeOf<TInput>(), region, {} }, chain,
                                           { output.data(), PixelTypeOf<TOutput>(), region, {} }, settings);
    EXPECT_EQ(report.used, GetParam());
    return output;
  }

  // One chain for each of the three kernels.
  std::vector<Chain>
  ChainsOver(Extent size)
  {
    const AffineMap rotation =
      Rotation(10, size.z > 1 ? Vector{ 1, 1, 1 } : Vector{ 0, 0, 1 }, { size.x / 2.0, size.y / 2.0, 0 });
    return { { rotation },
             { RandomSpline(random, size, {}, 5, 2), rotation },
             { rotation, RandomSpline(random, size, {}, 7, 2), RandomSpline(random, size, {}, 3, 1) } };
  }

  template <typename TInput, typename TOutput>
  void
  ExpectLinear(Extent size, const Chain & chain, double tolerance)
  {
    const std::vector<TInput>  input = Noise<TInput>(CountOf(size), 0, 100);
    const std::vector<TOutput> output =
      Resampled<TOutput>(input, size, chain, { Interpolation::Linear, true, PixelValue::Of(TOutput{ 111 }) });
    std::vector<double> expected(output.begin(), output.end());
    for (std::ptrdiff_t n = 0; n < CountOf(size); ++n)
    {
      const Vector at = Through(chain, IndexAt(size, n));
      if (const double depth = DepthInside(size, at); std::abs(depth) > 1e-4)
      {
        expected[n] = depth > 0 ? LinearAt(input, size, at) : 111;
      }
    }
    EXPECT_TRUE(AllNear(output, expected, tolerance)) << typeid(TInput).name() << " to " << typeid(TOutput).name();
  }
};
} // namespace

CLREG_TEST_ON_BOTH_BACKENDS(Warping);

TEST_P(Warping, LinearAgreesWithThePlainLoop)
{
  for (int trial = 0; trial < 6; ++trial)
  {
    const Extent size = AnySize(trial);
    for (const Chain & chain : ChainsOver(size))
    {
      ExpectLinear<float, float>(size, chain, 5e-3);
    }
  }
}

TEST_P(Warping, DoublePixelsKeepTheirPrecision)
{
  for (const Chain & chain : ChainsOver({ 17, 13, 11 }))
  {
    CLREG_GIVEN_DOUBLES(ExpectLinear<double, double>({ 17, 13, 11 }, chain, 1e-10));
  }
}

TEST_P(Warping, EveryIntegerTypeIsReadAndRounded)
{
  const Extent     size{ 19, 7, 5 };
  const Chain      chain = ChainsOver(size).front();
  constexpr double rounding = 0.505;
  ExpectLinear<std::uint8_t, std::int8_t>(size, chain, rounding);
  ExpectLinear<std::int8_t, std::uint16_t>(size, chain, rounding);
  ExpectLinear<std::uint16_t, std::int32_t>(size, chain, rounding);
  ExpectLinear<std::int16_t, std::uint64_t>(size, chain, rounding);
  CLREG_GIVEN_DOUBLES(ExpectLinear<std::uint32_t, std::int64_t>(size, chain, rounding));
  CLREG_GIVEN_DOUBLES(ExpectLinear<std::int32_t, std::uint32_t>(size, chain, rounding));
  CLREG_GIVEN_DOUBLES(ExpectLinear<std::uint64_t, std::int16_t>(size, chain, rounding));
  CLREG_GIVEN_DOUBLES(ExpectLinear<std::int64_t, std::uint8_t>(size, chain, rounding));
}

TEST_P(Warping, IntegersSaturateAndNaNStaysInItsVoxel)
{
  const std::vector<float> input{ -1e30F, -3, NAN, 2.5, 3.5, 300, INFINITY };
  EXPECT_EQ(Resampled<std::uint8_t>(input, { 7, 1, 1 }, {}, {}),
            (std::vector<std::uint8_t>{ 0, 0, 0, 2, 4, 255, 255 }));
  EXPECT_EQ(Resampled<std::int32_t>(input, { 7, 1, 1 }, {}, {}),
            (std::vector<std::int32_t>{ INT32_MIN, -3, 0, 2, 4, 300, INT32_MAX }));
}

TEST_P(Warping, NearestCopiesLabelsThatNoFloatHolds)
{
  constexpr std::uint64_t          large = UINT64_MAX - 10;
  const std::vector<std::uint64_t> labels{ large, large + 1, large + 2, large + 3 };
  EXPECT_EQ(Resampled<std::uint64_t>(labels, { 4, 1, 1 }, { AffineMap::Translation({ 0.5, 0, 0 }) },
                                     { Interpolation::Nearest, true, PixelValue::Of(large + 7) }),
            (std::vector<std::uint64_t>{ large + 1, large + 2, large + 3, large + 7 }));
}

TEST_P(Warping, SplitLaunchesAndRegionsGiveTheSameBits)
{
  const Extent      size{ 64, 64, 64 };
  const PixelBuffer input{ executor.Upload(Noise(CountOf(size))), PixelType::Float32, { {}, IndexOf(size) } };
  for (const Chain & chain : ChainsOver(size))
  {
    const auto warp = [&](const Executor & on, const Region & region)
    {
      const Buffer output = on.Allocate(region.Count());
      Warp(on, input, Compile<float>(Pack<float>(on, chain), {}, {}), { output, PixelType::Float32, region }, {});
      return on.Download(output, region.Count());
    };
    const std::vector<float> whole = warp(executor, input.region);
    Executor                 limited = executor;
    limited.LimitLaunches(700);
    EXPECT_TRUE(warp(limited, input.region) == whole);

    const Extent             partSize{ 37, 9, 21 };
    const std::vector<float> part = warp(executor, { { 5, 50, 13 }, IndexOf(partSize) });
    std::vector<double>      expected(part.size());
    for (std::ptrdiff_t n = 0; n < CountOf(partSize); ++n)
    {
      expected[n] = LinearAt(whole, size, AffineMap::Translation({ 5, 50, 13 })(IndexAt(partSize, n)));
    }
    EXPECT_TRUE(AllNear(part, expected, 0));
  }
}

TEST_P(Warping, WideLabelsSurviveAVoteAndAChangeOfType)
{
  const std::uint64_t              large = (std::uint64_t{ 1 } << 60U) + 1;
  const std::vector<std::uint64_t> labels{ large, large + 2, large + 2, large, large + 4, large + 2 };
  const Chain                      shift{ AffineMap::Translation({ 0.4, 0.4, 0 }) };
  const auto                       first = [&](Interpolation interpolation) {
    return Resampled<std::int64_t>(labels, { 2, 3, 1 }, shift, { interpolation, true, {} }).front();
  };
  EXPECT_EQ(first(Interpolation::Nearest), large);
  EXPECT_EQ(first(Interpolation::Label), large);
  EXPECT_EQ(Resampled<std::uint64_t>(std::vector{ large, large + 2, large + 2, large + 4 }, { 2, 2, 1 }, shift,
                                     { Interpolation::Label, true, {} })
              .front(),
            large + 2);
}

TEST_P(Warping, CubicAndSincPassThroughTheVoxelsAndKeepConstantsOnShortAxes)
{
  for (const Interpolation interpolation : { Interpolation::BSpline, Interpolation::Sinc })
  {
    for (const Extent size : { Extent{ 2, 3, 1 }, Extent{ 37, 1, 14 }, Extent{ 13, 30, 2 } })
    {
      const std::vector<float> noise = Noise(CountOf(size));
      EXPECT_TRUE(AllNear(Resampled<float>(noise, size, {}, { interpolation, true, {} }), noise, 3e-6));
      const std::vector<float> air(noise.size(), -1000);
      EXPECT_TRUE(AllNear(
        Resampled<float>(air, size, { AffineMap::Translation({ 0.3, -0.4, 0.2 }) }, { interpolation, true, {} }), air,
        5e-3));
    }
  }
}

TEST_P(Warping, RefusesAnImpossibleGridAtOnce)
{
  float           pixel = 0;
  const ImageView input{ &pixel, PixelType::Float32, {}, {} };
  EXPECT_TRUE(ThrowsWith<InputError>(
    "spacing",
    [&] {
      Resample(execution, input, {}, { &pixel, PixelType::Float32, {}, AffineMap::Scaling({ 1, 0, 1 }) }, {});
    }));
  EXPECT_TRUE(ThrowsWith<InputError>(
    "the output has more than",
    [&] {
      Resample(execution, input, {}, { &pixel, PixelType::Float32, { {}, { 1 << 16, 1 << 16, 1 } }, {} }, {});
    }));
}
} // namespace clreg::testing::CLREG_THIS_FILE
