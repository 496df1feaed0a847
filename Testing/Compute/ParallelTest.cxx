#include "BackendTest.h"

#include <atomic>
#include <future>
#include <mutex>
#include <set>
#include <thread>

namespace clreg::testing::CLREG_THIS_FILE
{
TEST(Teams, VisitEachIndexOnceForManyCallersAtOnce)
{
  const auto call = [](unsigned seed)
  {
    std::mt19937 random(seed);
    for (int loop = 0; loop < 2000; ++loop)
    {
      std::vector<int> visits(random() % 200);
      ParallelFor(static_cast<int>(1 + random() % 6), static_cast<std::ptrdiff_t>(visits.size()),
                  static_cast<std::ptrdiff_t>(random() % 8), OneByOne([&](std::ptrdiff_t n) { ++visits[n]; }));
      ASSERT_EQ(visits, std::vector<int>(visits.size(), 1));
    }
  };
  const std::array callers{ std::async(std::launch::async, call, 1), std::async(std::launch::async, call, 2) };
  call(3);
}

TEST(Teams, WakeAsManyThreadsAsAreAskedFor)
{
  for (const std::size_t threads : { 5, 2, 3 })
  {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    std::mutex                mutex;
    std::set<std::thread::id> seen;
    const auto                count = [&]
    {
      const std::scoped_lock lock(mutex);
      seen.insert(std::this_thread::get_id());
      return seen.size();
    };
    const auto awaitOthers = [&](std::ptrdiff_t)
    {
      while (count() < threads)
      {
        std::this_thread::yield();
      }
    };
    ParallelFor(static_cast<int>(threads), 64, 1, OneByOne(awaitOthers));
    EXPECT_EQ(seen.size(), threads);
  }
}

TEST(Teams, PassOnAFailureAndWorkOnInNestedLoops)
{
  EXPECT_THROW(ParallelFor(4, 64, 1, OneByOne([](std::ptrdiff_t n) { n == 40 ? throw std::range_error("") : void(); })),
               std::range_error);
  std::atomic<int> visits = 0;
  ParallelFor(4, 16, 1,
              OneByOne([&](std::ptrdiff_t) { ParallelFor(4, 16, 1, OneByOne([&](std::ptrdiff_t) { ++visits; })); }));
  EXPECT_EQ(visits, 256);
}
} // namespace clreg::testing::CLREG_THIS_FILE
