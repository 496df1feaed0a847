#include "BuildFacts.h"
#include "Command.h"
#include "Compute/BackendChoice.h"
#include "Jobs.h"
#include "Layer.h"
#include "Shapes.h"
#include "clregErrors.h"

#include <atomic>
#include <fstream>
#include <regex>
#include <thread>

namespace clreg::testing::CLREG_THIS_FILE
{
namespace
{
namespace fs = std::filesystem;

Job
Resampling()
{
  std::mt19937   random(1);
  const AnyImage image = Textured(PixelType::Float32, { 48, 40, 32 });
  return ResampleJob("spline", image, { RandomSpline(random, image.size, image.grid, 6, 2) }, image, {});
}

// Large enough for Auto to take a GPU, with coarse levels that keep it quick.
Job
Registering()
{
  RegistrationSettings settings;
  settings.plan = {
    { { TransformKind::Rigid, { { "mi", 1, { { "bins", 16 } } } }, { { 4 } } },
      { TransformKind::BSpline, { { "lncc" }, { "diffusion", 0.25 } }, { { 4, 0, 0, 0, 0, { 16, 16, 16 } } } } },
    { StartKind::Headers }
  };
  return RegistrationJob({ 64, 64, 64 }, settings);
}

Execution
On(Backend backend)
{
  return { backend, 1, {}, "test" };
}

/** Runs a job with one fault after another, each time from closed devices. */
class Sweep
{
public:
  explicit Sweep(Job job)
    : m_Job(std::move(job))
    , m_OnCPU(m_Job.run(On(Backend::CPU)).values)
    , m_OnDevice(m_Job.run(On(Backend::OpenCL)).values)
    , m_NextOnDevice(m_Next.run(On(Backend::OpenCL)).values)
  {
    // Auto opens a device for small jobs only once they have cost it enough.
    CloseDevices();
    for (int n = 0; n < 10000 && m_Next.run(On(Backend::Auto)).report.used != Backend::OpenCL; ++n)
    {
    }
    CloseDevices();
  }
  Sweep(const Sweep &) = delete;
  Sweep &
  operator=(const Sweep &) = delete;
  ~Sweep() { std::cout << "Faults tried: " << m_Tried << '\n'; }

  std::vector<std::string>
  Calls() const
  {
    layer.Disarm();
    m_Job.run(On(Backend::OpenCL));
    CloseDevices();
    return layer.Disarm();
  }

  void
  Try(std::size_t call, Fault fault, Backend backend)
  {
    SCOPED_TRACE("call " + std::to_string(call) + ", fault " + std::to_string(static_cast<int>(fault)) + ", " +
                 NameOf(backend));
    ++m_Tried;
    const long        live = Layer::LiveObjects();
    const std::size_t hostBytes = HostMemoryUse().inUse;
    layer.Arm(call, fault);
    try
    {
      const JobResult result = m_Job.run(On(backend));
      // A failure that harms nothing, such as a release's, leaves the job on the device.
      const bool fellBack = result.report.used == Backend::CPU;
      EXPECT_TRUE(SameBits(result.values, fellBack ? m_OnCPU : m_OnDevice));
      EXPECT_TRUE(!fellBack || backend == Backend::Auto);
      EXPECT_EQ(fellBack, std::regex_search(result.report.fallbackReason,
                                            std::regex("OpenCL error|did not compile|failed during")))
        << result.report.fallbackReason;
      fallbacks += fellBack ? 1 : 0;
    }
    catch (const DeviceError & error)
    {
      EXPECT_EQ(backend, Backend::OpenCL) << error.what();
      ++throws;
    }
    if (fault == Fault::Lost && call % 2 == 0)
    {
      CloseDevices();
    }
    layer.Disarm();
    const JobResult next = m_Next.run(On(Backend::Auto));
    EXPECT_EQ(next.report.used, Backend::OpenCL) << next.report.fallbackReason;
    EXPECT_TRUE(SameBits(next.values, m_NextOnDevice));
    CloseDevices();
    EXPECT_EQ(Layer::LiveObjects(), live);
    EXPECT_EQ(HostMemoryUse().inUse, hostBytes);
  }

  const Layer layer;
  int         fallbacks = 0;
  int         throws = 0;

private:
  // With a GPU beside a CPU device, a failed listing of the one must not send the job to the other.
  const ScopedVariable m_Device{ "CLREG_DEVICE", ListDevices().front().name };
  Job                  m_Job;
  Job                  m_Next = Resampling();
  Values               m_OnCPU;
  Values               m_OnDevice;
  Values               m_NextOnDevice;
  int                  m_Tried = 0;
};

/** The first, the last and some between, of each function's calls. */
std::vector<std::size_t>
SomeOf(const std::vector<std::string> & calls, std::size_t each)
{
  std::map<std::string, std::vector<std::size_t>> byFunction;
  for (std::size_t call = 0; call < calls.size(); ++call)
  {
    byFunction[calls[call]].push_back(call);
  }
  std::set<std::size_t> chosen;
  for (const auto & [function, numbers] : byFunction)
  {
    for (std::size_t n = 0; n < each; ++n)
    {
      chosen.insert(numbers[(numbers.size() - 1) * n / (each - 1)]);
    }
  }
  return { chosen.begin(), chosen.end() };
}

using Faults = ::testing::TestWithParam<std::tuple<Backend, bool>>;
INSTANTIATE_TEST_SUITE_P(Under,
                         Faults,
                         ::testing::Combine(::testing::Values(Backend::Auto, Backend::OpenCL), ::testing::Bool()),
                         [](const auto & test) {
                           return NameOf(std::get<0>(test.param)) +
                                  std::string(std::get<1>(test.param) ? "_lost" : "_once");
                         });
} // namespace

TEST_P(Faults, InEveryCallOfAResamplingDoNoHarm)
{
  const auto [backend, isLost] = GetParam();
  Sweep sweep(Resampling());
  for (std::size_t call = sweep.Calls().size(); call-- > 0;)
  {
    sweep.Try(call, isLost ? Fault::Lost : Fault::Once, backend);
  }
  EXPECT_GT(backend == Backend::Auto ? sweep.fallbacks : sweep.throws, 50);
}

TEST_P(Faults, InARegistrationDoNoHarm)
{
  const auto [backend, isLost] = GetParam();
  Sweep                          sweep(Registering());
  const std::vector<std::string> calls = sweep.Calls();
  const std::vector<std::size_t> chosen = SomeOf(calls, WantsLongTests() ? 24 : 4);
  // The short form deals the calls out among the four cases.
  const std::size_t step = WantsLongTests() ? 1 : 4;
  for (std::size_t n = ((isLost ? 2 : 0) + (backend == Backend::Auto ? 1 : 0)) % step; n < chosen.size(); n += step)
  {
    sweep.Try(chosen[n], isLost ? Fault::Lost : Fault::Once, backend);
  }
  EXPECT_GT(backend == Backend::Auto ? sweep.fallbacks : sweep.throws, 5);
}

TEST(Fault, InTheMiddleOfAnIterationLeavesTheCPUToFinish)
{
  for (const Job & job : IterativeJobs({ 20, 16, 10 }, 100000))
  {
    SCOPED_TRACE(job.name);
    const Layer  layer;
    const Values onCPU = job.run(On(Backend::CPU)).values;
    job.run(On(Backend::Auto));
    layer.Disarm();
    EXPECT_EQ(job.run(On(Backend::Auto)).report.used, Backend::OpenCL);
    layer.Arm(layer.Disarm().size() * 4 / 5, Fault::Lost);
    const JobResult result = job.run(On(Backend::Auto));
    layer.Disarm();
    EXPECT_EQ(result.report.used, Backend::CPU);
    // N4 goes on from the device's iterations, which round differently.
    EXPECT_TRUE(AllNear(result.values, onCPU, job.name == "bias field" ? 0.01 : 0));
  }
}

TEST(Fault, OfALaunchThatOnlyALaterWaitReportsDoesNoHarm)
{
  for (const Job & job : { Resampling(), Registering() })
  {
    Sweep                          sweep(job);
    const std::vector<std::string> calls = sweep.Calls();
    int                            launches = 0;
    for (const std::size_t call : SomeOf(calls, WantsLongTests() ? 40 : 4))
    {
      if (calls[call] == "clEnqueueNDRangeKernel")
      {
        sweep.Try(call, Fault::Delayed, Backend::Auto);
        ++launches;
      }
    }
    EXPECT_EQ(sweep.fallbacks, launches);
    EXPECT_GT(launches, 0);
  }
}

TEST(Fault, ReachesEveryFunctionThatTheLibraryCalls)
{
  const ScratchFolder  cache;
  const ScopedVariable folder("CLREG_CACHE_DIR", cache / "programs");
  const ScopedVariable profiling("CLREG_LOG", "2");
  const Job            resampling = Resampling();
  const auto           copyZeros = [](const Executor & executor)
  { executor.Copy(executor.Allocate(4), 0, executor.Zeros(4), 16); };
  // It compiles its program, and then loads it.
  Sweep sweep({ "all calls", [&](const Execution & execution)
                {
                  fs::remove_all(cache / "programs");
                  RunOnBackend(execution, {}, copyZeros);
                  resampling.run(execution);
                  CloseDevices();
                  return resampling.run(execution);
                } });
  for (const std::size_t call : SomeOf(sweep.Calls(), 2))
  {
    sweep.Try(call, Fault::Lost, Backend::OpenCL);
  }
  std::set<std::string> called;
  std::istringstream    names(CLREG_CALLED_FUNCTIONS);
  called.insert(std::istream_iterator<std::string>(names), {});
  EXPECT_EQ(sweep.layer.FailedFunctions(), called);
}

TEST(Fault, ThatAnotherThreadHearsOfFailsThisJobToo)
{
  const Layer layer;
  const auto  waitBeside = [&](const Executor & executor)
  {
    const Buffer zeros = executor.Zeros(4);
    layer.Arm(0, Fault::Once);
    std::thread([&] { EXPECT_THROW(executor.Finish(), DeviceError); }).join();
    executor.Download(zeros, 4);
  };
  EXPECT_TRUE(
    ThrowsWith<DeviceError>("failed during this job", [&] { RunOnBackend(On(Backend::OpenCL), {}, waitBeside); }));
}

TEST(ProgramCache, DoesNoHarmWhenDamagedUnwritableOrShared)
{
  const Job           job = Resampling();
  const Values        expected = job.run(On(Backend::OpenCL)).values;
  const ScratchFolder cache;
  const auto          runWith = [&](const std::string & folder)
  {
    const ScopedVariable variable("CLREG_CACHE_DIR", folder);
    CloseDevices();
    EXPECT_TRUE(SameBits(job.run(On(Backend::OpenCL)).values, expected)) << folder;
  };
  runWith(cache / "own");
  const fs::path    file = fs::directory_iterator(cache / "own")->path();
  const std::string whole = ContentsOf(file);
  for (const std::string & damaged :
       { std::string(), whole.substr(0, whole.size() / 2), std::string(whole).replace(whole.size() / 2, 4, "harm") })
  {
    std::ofstream(file, std::ios::binary) << damaged;
    runWith(cache / "own");
    EXPECT_NE(ContentsOf(file), damaged);
  }
  runWith(file / "below a file");

  // Other processes replace the file by renaming, at any moment.
  std::atomic<bool> isDone = false;
  std::thread       other(
    [&]
    {
      while (!isDone)
      {
        std::ofstream(cache / "next", std::ios::binary) << whole;
        fs::remove(file);
        fs::rename(cache / "next", file);
      }
    });
  for (int run = 0; run < 5; ++run)
  {
    runWith(cache / "own");
  }
  isDone = true;
  other.join();
}
} // namespace clreg::testing::CLREG_THIS_FILE
