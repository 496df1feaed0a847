#include "Jobs.h"
#include "Layer.h"

#include <future>
#include <malloc.h>

namespace clreg::testing::CLREG_THIS_FILE
{
using Threads = BackendTest;
CLREG_TEST_ON_BOTH_BACKENDS(Threads);

TEST_P(Threads, RunningMixedFiltersAtOnceOnEveryDeviceGiveTheSerialResults)
{
  const std::vector<Job> jobs = Filters({ 21, 17, 9 });
  const std::size_t      devices = executor.OnDevice() ? ListDevices().size() : 1;
  const auto             run = [&](std::size_t index, const Job & job)
  {
    const JobResult result = job.run({ GetParam(), 2, std::to_string(index), {} });
    EXPECT_EQ(result.report.used, GetParam());
    return result.values;
  };
  std::vector<std::vector<Values>> serial(devices);
  for (std::size_t index = 0; index < devices; ++index)
  {
    std::transform(jobs.begin(), jobs.end(), std::back_inserter(serial[index]),
                   [&](const Job & job) { return run(index, job); });
  }
  CloseDevices(); // The threads race to open them and to build the programs.
  std::vector<std::future<void>> threads(8);
  for (std::size_t thread = 0; thread < threads.size(); ++thread)
  {
    threads[thread] =
      std::async(std::launch::async,
                 [&, thread]
                 {
                   std::mt19937 order(thread);
                   for (int n = 0; n < 100; ++n)
                   {
                     const std::size_t job = order() % jobs.size();
                     EXPECT_TRUE(SameBits(run(thread % devices, jobs[job]), serial[thread % devices][job]))
                       << jobs[job].name;
                   }
                 });
  }
  std::for_each(threads.begin(), threads.end(), std::mem_fn(&std::future<void>::get));
}

TEST_P(Threads, RegisteringAtOnceGiveTheSerialResults)
{
  const std::vector<Job>              jobs = RegistrationJobs({ 40, 36, 1 });
  std::vector<std::future<JobResult>> results(jobs.size());
  std::transform(jobs.begin(), jobs.end(), results.begin(),
                 [&](const Job & job) { return std::async(std::launch::async, job.run, execution); });
  std::for_each(results.begin(), results.end(), std::mem_fn(&std::future<JobResult>::wait));
  for (std::size_t n = 0; n < jobs.size(); ++n)
  {
    EXPECT_TRUE(SameBits(results[n].get().values, jobs[n].run(execution).values)) << jobs[n].name;
  }
}

TEST_P(Threads, OfAnyNumberGiveTheSameBits)
{
  std::vector<Job> jobs = Filters({ 53, 47, 31 });
  for (const Job & job : RegistrationJobs(executor.OnDevice() ? Extent{ 48, 40, 1 } : Extent{ 36, 32, 28 }))
  {
    jobs.push_back(job);
  }
  for (const Job & job : jobs)
  {
    CLREG_GIVEN_DOUBLES({
      const Values alone = job.run({ GetParam(), 1, {}, {} }).values;
      for (const int threads : { 2, 7 })
      {
        EXPECT_TRUE(SameBits(job.run({ GetParam(), threads, {}, {} }).values, alone)) << job.name << ", " << threads;
      }
    });
  }
}

using Checkpoints = BackendTest;
CLREG_TEST_ON_BOTH_BACKENDS(Checkpoints);

TEST_P(Checkpoints, StopEveryJobAndLeaveNothingBehind)
{
  struct Stop
  {
  };
  std::vector<Job> jobs = Filters({ 21, 17, 9 });
  jobs.push_back(RegistrationJobs({ 40, 36, 1 }).front());
  const std::size_t inUse = HostMemoryUse().inUse + DeviceMemoryUse().inUse;
  for (const Job & job : jobs)
  {
    std::atomic<long> left = 0;
    execution.checkpoint = [&] { --left; };
    const Values expected = job.run(execution).values;
    const long   count = -left;
    execution.checkpoint = [&]
    {
      if (left-- <= 0)
      {
        throw Stop();
      }
    };
    for (const long passed : { 0L, count / 2, count - 1 })
    {
      left = passed;
      EXPECT_THROW(job.run(execution), Stop) << job.name;
      EXPECT_EQ(HostMemoryUse().inUse + DeviceMemoryUse().inUse, inUse) << job.name;
    }
    left = count;
    EXPECT_TRUE(SameBits(job.run(execution).values, expected)) << job.name;
  }
}

using Memory = BackendTest;
CLREG_TEST_ON_BOTH_BACKENDS(Memory);

TEST_P(Memory, IsFlatOverManyRegistrations)
{
  const Job  job = RegistrationJobs({ 32, 28, 1 }).at(1);
  const int  runs = WantsLongTests() ? 1000 : 10;
  const auto held = [] {
    return std::array{ HostMemoryUse().peak, DeviceMemoryUse().peak, HostMemoryUse().inUse, DeviceMemoryUse().inUse };
  };
  const auto repeat = [&](int count)
  {
    for (int n = 0; n < count; ++n)
    {
      ASSERT_EQ(job.run(execution).report.used, GetParam());
    }
  };
  repeat(5);
  const auto before = held();
  const long objects = Layer::LiveObjects();
  const auto heap = static_cast<double>(mallinfo2().uordblks);
  repeat(runs);
  const double growth = static_cast<double>(mallinfo2().uordblks) - heap;
  std::cout << "Over " << runs << " registrations, the heap grew by " << growth << " bytes\n";
  EXPECT_EQ(held(), before);
  EXPECT_NEAR(Layer::LiveObjects(), objects, 4); // Each staging chunk may hold an event.
  EXPECT_LT(growth, 256 << 10U);                 // What drivers and malloc's caches keep varies a little.
}
} // namespace clreg::testing::CLREG_THIS_FILE
