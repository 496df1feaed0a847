#include "Benchmarks.h"
#include "Compute/Parallel.h"
#include "clregDevices.h"
#include "itkMultiThreaderBase.h"

#include <iostream>
#include <sys/resource.h>

namespace clreg::testing
{
int
Threads()
{
  return static_cast<int>(itk::MultiThreaderBase::GetGlobalDefaultNumberOfThreads());
}

Chain
WarpOf(const std::string & job, int side)
{
  if (job == "affine" || job == "cubic")
  {
    const double centre = (side - 1) / 2.0;
    return { Rotation(10, { 1, 1, 1 }, { centre, centre, centre }) };
  }
  std::mt19937 random(1); // NOLINT(cert-msc51-cpp): every run gets the same job.
  return { RandomSpline(random, { side, side, side }, {}, 16, 4) };
}

void
FillWithNoise(float * values, std::size_t count)
{
  ParallelFor(Threads(), static_cast<std::ptrdiff_t>(count), 1 << 16,
              [values](std::ptrdiff_t begin, std::ptrdiff_t end)
              {
                std::minstd_rand random(begin + 1);
                std::generate(values + begin, values + end, [&random] { return static_cast<float>(random() % 1000); });
              });
}

// Several runs in one wait, so that the host's round trip is not counted as the kernel's time.
double
SecondsPerRun(const Executor & executor, const std::function<void()> & work)
{
  const int runs = executor.OnDevice() && executor.Info().type != "cpu" ? 10 : 1;
  work();
  executor.Finish();
  return SecondsOf(
           [&]
           {
             for (int run = 0; run < runs; ++run)
             {
               work();
             }
             executor.Finish();
           }) /
         runs;
}

void
Add(const std::string & name, int repetitions, const std::function<double(benchmark::State &)> & run)
{
  const auto isWarm =
    std::make_shared<bool>(name.find("cold") != std::string::npos || name.find("/itk/") != std::string::npos);
  const bool isAuto = name.find("/auto/") != std::string::npos;
  const auto repetition = [run, isWarm, isAuto](benchmark::State & state)
  {
    try
    {
      if (!std::exchange(*isWarm, true))
      {
        OpenDeviceEarly({ isAuto ? Backend::Auto : Backend::CPU, 1, {}, {} });
        ReleaseIdleMemory();
        run(state);
        run(state);
      }
      for ([[maybe_unused]] const auto iteration : state)
      {
        state.SetIterationTime(run(state));
      }
      rusage usage{};
      getrusage(RUSAGE_SELF, &usage);
      state.counters["host_MB"] = static_cast<double>(usage.ru_maxrss) / 1024;
      state.counters["device_MB"] = static_cast<double>(DeviceMemoryUse().peak) / (1 << 20);
    }
    catch (const std::exception & error)
    {
      state.SkipWithError(error.what());
    }
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps it.
  benchmark::RegisterBenchmark(name.c_str(), repetition)
    ->UseManualTime()
    ->Iterations(1)
    ->Repetitions(repetitions)
    ->DisplayAggregatesOnly()
    ->Unit(benchmark::kMillisecond);
}
} // namespace clreg::testing

int
main(int argc, char ** argv)
try
{
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv))
  {
    return 2;
  }
  clreg::testing::RegisterRegistrationBenchmarks();
  clreg::testing::RegisterResampleBenchmarks();
  clreg::testing::RegisterV4Benchmarks();
  clreg::testing::RegisterFilterBenchmarks();
  clreg::testing::RegisterKernelBenchmarks();
  clreg::testing::RegisterOperationBenchmarks();
  clreg::testing::RegisterSeriesBenchmarks();
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}
catch (const std::exception & error)
{
  std::cerr << error.what() << '\n';
  return 1;
}
