#include "BackendTest.h"
#include "Compute/HostMemory.h"

#include <atomic>

namespace clreg::testing::CLREG_THIS_FILE
{
using Transfers = BackendTest;
CLREG_TEST_ON_BOTH_BACKENDS(Transfers);

TEST_P(Transfers, KeepEveryByteAcrossTheStagingRing)
{
  for (const std::size_t count : { 1U, 1000U, 1U << 20U, (9U << 20U) + 7 })
  {
    std::vector<Unsigned> values(count);
    std::generate(values.begin(), values.end(), random);
    EXPECT_TRUE(executor.Download<Unsigned>(executor.Upload(values), count) == values) << count;
  }
}

TEST_P(Transfers, CopyToAnOffsetInZeros)
{
  const Buffer target = executor.Zeros(5);
  executor.Copy(target, 2 * sizeof(float), executor.Upload(std::vector<float>{ 7, 8 }), 2 * sizeof(float));
  EXPECT_EQ(executor.Download(target, 5), (std::vector<float>{ 0, 0, 7, 8, 0 }));
}

TEST(Pool, ReusesABufferOfAboutTheSameSize)
{
  int          allocations = 0;
  Pool         pool([&](std::size_t bytes) { return ++allocations, operator new(bytes); },
            [](void * memory, std::size_t) { operator delete(memory); }, 1U << 20U);
  const void * first = pool.Take(100000).get();
  EXPECT_EQ(pool.Take(90000).get(), first);
  EXPECT_EQ(allocations, 1);
  EXPECT_NE(pool.Take(100).get(), first);
  pool.Take(2U << 20U);
  EXPECT_LE(pool.Use().idle, 1U << 20U);
  pool.ReleaseIdle();
  EXPECT_EQ(pool.Use().idle + pool.Use().inUse, 0U);
}

TEST(ParallelFor, VisitsEachIndexOnceAndPassesOnErrors)
{
  for (const int threads : { 1, 2, 7 })
  {
    std::vector<int> visits(1001);
    ParallelFor(threads, 1001, 3,
                [&](std::ptrdiff_t begin, std::ptrdiff_t end)
                { std::for_each(visits.begin() + begin, visits.begin() + end, [](int & count) { ++count; }); });
    EXPECT_EQ(visits, std::vector<int>(1001, 1));
    EXPECT_THROW(ParallelFor(threads, 100, 1, [](std::ptrdiff_t, std::ptrdiff_t) { throw std::range_error(""); }),
                 std::range_error);
  }
}
} // namespace clreg::testing::CLREG_THIS_FILE
