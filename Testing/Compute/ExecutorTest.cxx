#include "BackendTest.h"
#include "Batch/FreeSpace.h"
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

TEST_P(Transfers, OfABatchKeepEveryByteAndStayApart)
{
  constexpr std::size_t    jobs = 170; // More than one wave holds.
  std::atomic<std::size_t> right = 0;
  std::vector<Resident>    kept(jobs);
  const auto               job = [&](std::size_t n, const Executor & own)
  {
    // One is too large for the table, and one for its share of the arena.
    const std::size_t count = n == 5 ? 600000 : n == 9 ? 3000000 : 1 + 37 * n;
    const std::size_t gap = n % 7;
    std::vector<char> bytes(count);
    std::generate(bytes.begin(), bytes.end(),
                  [seed = std::minstd_rand(n + 1)]() mutable { return static_cast<char>(seed()); });
    const Buffer target = own.Zeros<char>((count + gap + 3) / 4 * 4);
    own.Copy(target, gap, own.Upload(bytes), count);
    bytes.insert(bytes.begin(), gap, 0);
    right += own.Download<char>(target, bytes.size()) == bytes ? 1 : 0;
    kept[n] = own.Keep(own.Upload(std::vector{ n }));
  };
  executor.RunBatch(jobs, 1500000, job);
  EXPECT_EQ(right, jobs);
  executor.RunBatch(jobs, 1500000, [](std::size_t, const Executor & own) { own.Zeros(300000); });
  for (std::size_t n = 0; n < jobs; ++n)
  {
    EXPECT_EQ(executor.Download<std::size_t>(kept[n].buffer, 1).front(), n);
  }
}

TEST(FreeSpace, GivesNoByteTwiceAndJoinsItsGapsAgain)
{
  std::mt19937 random(1); // NOLINT(cert-msc51-cpp): tests repeat.
  FreeSpace    space;
  space.Add(0, 1000);
  std::vector<char>                                isTaken(1000);
  std::vector<std::pair<std::size_t, std::size_t>> parts;
  for (int step = 0; step < 5000 || !parts.empty(); ++step)
  {
    const std::size_t bytes = 1 + random() % 90;
    if (const auto first = step < 5000 && random() % 3 > 0 ? space.Take(bytes) : std::nullopt)
    {
      ASSERT_LE(*first + bytes, isTaken.size());
      ASSERT_EQ(std::count(&isTaken[*first], &isTaken[*first] + bytes, 1), 0);
      std::fill_n(&isTaken[*first], bytes, 1);
      parts.emplace_back(*first, bytes);
    }
    else if (!parts.empty())
    {
      std::swap(parts[random() % parts.size()], parts.back());
      space.Add(parts.back().first, parts.back().first + parts.back().second);
      std::fill_n(&isTaken[parts.back().first], parts.back().second, 0);
      parts.pop_back();
    }
  }
  EXPECT_EQ(space.Take(1000), 0U);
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
