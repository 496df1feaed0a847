#include "Compute/Parallel.h"
#include "Jobs.h"
#include "Oracles.h"
#include "Shapes.h"

#include <atomic>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
class Large : public BackendTest
{
  void
  SetUp() override
  {
    if (!WantsLongTests())
    {
      GTEST_SKIP() << "set CLREG_LONG_TESTS=1, on a machine with 32 GB of memory";
    }
    ReleaseIdleMemory();
  }
};
INSTANTIATE_TEST_SUITE_P(On, Large, ::testing::Values(Backend::OpenCL), ::testing::PrintToStringParamName());

std::uint8_t
Hashed(std::int64_t x, std::int64_t y, std::int64_t z)
{
  return static_cast<std::uint8_t>(2 * (1 + ((x * 73856093) ^ (y * 19349663) ^ (z * 83492791)) % 127));
}
} // namespace

// Half a voxel along x between even values has an exact answer, so every voxel can be checked.
TEST_P(Large, MoreThanFourThousandMillionVoxelsResampleWholeAndInPieces)
{
  const Region              region{ {}, { 2048, 2048, 1030 } };
  std::vector<std::uint8_t> input(region.Count());
  std::vector<std::uint8_t> output(region.Count());
  ASSERT_GT(input.size(), std::size_t{ 1 } << 32U);
  const auto forEachVoxel = [&](const auto & visit)
  {
    ParallelFor(16, region.size[1] * region.size[2], 1,
                [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                {
                  for (std::ptrdiff_t n = begin * 2048; n < end * 2048; ++n)
                  {
                    visit(n, n % 2048, n / 2048 % 2048, n / 2048 / 2048);
                  }
                });
  };
  forEachVoxel([&](std::ptrdiff_t n, auto x, auto y, auto z) { input[n] = Hashed(x, y, z); });
  execution.threads = 16;
  for (const char * megabytes : { "", "2048" })
  {
    const ScopedVariable limit("CLREG_DEVICE_MEMORY_MB", megabytes);
    ReleaseIdleMemory();
    std::fill(output.begin(), output.end(), 1);
    EXPECT_EQ(Resample(execution, { input.data(), PixelType::UInt8, region, {} },
                       { AffineMap::Translation({ -0.5, 3, -2 }) }, { output.data(), PixelType::UInt8, region, {} }, {})
                .used,
              Backend::OpenCL);
    std::atomic<std::size_t> wrong = 0;
    forEachVoxel(
      [&](std::ptrdiff_t n, auto x, auto y, auto z)
      {
        const bool isInside = y + 3 < 2048 && z >= 2;
        if (output[n] !=
            (isInside ? (Hashed(std::max<std::int64_t>(x - 1, 0), y + 3, z - 2) + Hashed(x, y + 3, z - 2)) / 2 : 0))
        {
          ++wrong;
        }
      });
    EXPECT_EQ(wrong, 0U) << megabytes;
    std::cout << "Device memory at its peak: " << (DeviceMemoryUse().peak >> 20U) << " MB\n";
  }
  EXPECT_LE(DeviceMemoryUse().peak, std::size_t{ 2 } << 30U);
}

TEST_P(Large, APairOf512By512By600RegistersWithin16Gibibytes)
{
  const ScopedVariable limit("CLREG_DEVICE_MEMORY_MB", "16384");
  const Extent         size{ 512, 512, 600 };
  execution.threads = 16;
  const JobResult result = RegistrationJob(size, {}).run(execution);
  EXPECT_EQ(result.report.used, Backend::OpenCL);
  double error = 0;
  int    count = 0;
  for (std::ptrdiff_t n = 0; n < CountOf(size); n += 1009, ++count)
  {
    error += std::abs(result.values[n] - Phantom(PhantomMove()(Centred(size)(IndexAt(size, n))), 0.45 * size.x));
  }
  EXPECT_LT(error / count, 0.002);
  std::cout << "Device memory at its peak: " << (DeviceMemoryUse().peak >> 20U) << " MB\n";
}
} // namespace clreg::testing::CLREG_THIS_FILE
