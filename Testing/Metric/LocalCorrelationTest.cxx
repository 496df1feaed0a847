#include "Metric/LocalCorrelation.h"
#include "BackendTest.h"
#include "Oracles.h"

namespace clreg::testing::CLREG_THIS_FILE
{
using Correlations = BackendTest;
CLREG_TEST_ON_BOTH_BACKENDS(Correlations);

TEST_P(Correlations, ValuesAgreeWithThePlainLoopAndDerivativesWithFiniteDifferences)
{
  constexpr float varianceFloor = 1e-3F;
  constexpr float bonus = 5e-4F;
  struct Case
  {
    Extent size;
    double emphasis = 0;
    int    radius = 2;
  };
  for (const Case & one : { Case{ { 61, 35, 6 } },
                            { { 30, 40, 1 } },
                            { { 1, 9, 3 } },
                            { { 7, 6, 37 } },
                            { { 33, 36, 4 }, 0.6, 1 },
                            { { 9, 14, 7 }, 0.9 } })
  {
    const Extent       size = one.size;
    std::vector<float> fixed = Noise(CountOf(size), -0.1, 1);
    std::vector<float> warped = Noise(CountOf(size), 0, 0.5);
    for (std::size_t n = 0; n < fixed.size(); ++n)
    {
      fixed[n] = fixed[n] < 0 ? -1 : fixed[n];
      warped[n] = fixed[n] < 0 ? 0 : warped[n] + 0.5F * fixed[n];
    }
    const auto run = [&](const Executor & on)
    {
      const Buffer     derivatives = on.Upload(warped);
      LocalCorrelation metric(on, on.Upload(fixed), size,
                              CorrelationRuleFor(varianceFloor, bonus, one.emphasis, one.radius == 1),
                              on.Allocate(3 * fixed.size()));
      EXPECT_TRUE(metric.Fuse({ 4, -8, -0.4F })); // The derivative of -(a - 2 b - 0.1)^2.
      const std::vector<float> values = on.Download(metric.WindowValues(derivatives), fixed.size());
      metric.Differentiate(derivatives);
      return std::pair(values, on.Download(derivatives, fixed.size()));
    };
    const auto [correlations, derivatives] = run(executor);
    Executor limited = executor;
    limited.LimitLaunches(512);
    EXPECT_TRUE(run(limited) == std::pair(correlations, derivatives));

    std::vector<double> exact(warped.begin(), warped.end());
    const auto          windowAt = [&](std::ptrdiff_t n)
    {
      const double squared = WindowCorrelation(fixed, exact, size, n, varianceFloor, bonus, one.radius);
      return one.emphasis > 0 ? std::log(1 - one.emphasis * squared) / std::log(1 - one.emphasis) : squared;
    };
    for (std::ptrdiff_t n = 0; n < CountOf(size); ++n)
    {
      ASSERT_NEAR(correlations[n], windowAt(n), 2e-5) << n;
    }
    for (int probe = 0; probe < 60; ++probe)
    {
      const int    n = probe == 0 ? 0 : Between(0, static_cast<int>(CountOf(size)) - 1);
      const double expected =
        CentralDifference(1e-5,
                          [&](double offset)
                          {
                            exact[n] = warped[n] + offset;
                            const double squares = fixed[n] < 0 ? 0 : -std::pow(fixed[n] - 2 * exact[n] - 0.1, 2);
                            return squares + SumAround(IndexAt(size, n), 2,
                                                       [&](int x, int y, int z) {
                                                         return DepthInside(size, { 1.0 * x, 1.0 * y, 1.0 * z }) > 0
                                                                  ? windowAt((z * size.y + y) * size.x + x)
                                                                  : 0;
                                                       });
                          });
      exact[n] = warped[n];
      EXPECT_NEAR(derivatives[n], expected, 2e-4) << n;
    }
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
