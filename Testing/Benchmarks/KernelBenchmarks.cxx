// Float cubes that are on the backend already. The counter "copies" is the time over that of copying the cube there.
#include "Benchmarks.h"
#include "DeviceList.h"
#include "Resample/Smooth.h"
#include "Resample/Warp.h"

namespace clreg::testing
{
namespace
{
double
RunKernel(benchmark::State & state, Backend backend, const std::string & job, int side)
{
  const Executor executor(backend == Backend::OpenCL ? OpenDevice({ backend, 1, {}, {} }).get() : nullptr, Threads());
  const Region   region{ {}, { side, side, side } };
  static std::vector<float> values;
  if (values.size() != region.Count())
  {
    values.resize(region.Count());
    FillWithNoise(values.data(), values.size());
  }
  const Volume input{ executor.Upload(values), ExtentOf(region.size), {} };
  const Buffer output = executor.Allocate(values.size());
  const auto   chain = Compile<float>(Pack<float>(executor, WarpOf(job, side)), {}, {});

  const auto copy = [&] { executor.Copy(output, 0, input.values, values.size() * sizeof(float)); };
  const auto warp = [&] {
    Warp(executor, { input.values, PixelType::Float32, region }, chain, { output, PixelType::Float32, region }, {});
  };
  const auto cubic = [&]
  {
    const PixelBuffer      pixels{ input.values, PixelType::Float32, region };
    const ResampleSettings settings{ Interpolation::BSpline, true, {} };
    Warp(executor, pixels, chain, { output, PixelType::Float32, region }, settings,
         Prefiltered(executor, pixels, settings).pixels);
  };
  const std::map<std::string, std::function<void()>> jobs{
    { "copy", copy },
    { "affine", warp },
    { "bspline", warp },
    { "cubic", cubic },
    { "gaussian",
      [&] {
        Smooth(executor, input, { 2, 2, 2 });
      } },
  };
  const double seconds = SecondsPerRun(executor, jobs.at(job));
  state.counters["copies"] = seconds / SecondsPerRun(executor, copy);
  return seconds;
}
} // namespace

void
RegisterKernelBenchmarks()
{
  for (const Backend backend : { Backend::OpenCL, Backend::CPU })
  {
    for (const int side : Sides)
    {
      for (const std::string job : { "copy", "affine", "bspline", "cubic", "gaussian" })
      {
        Add(std::string("kernel/") + NameOf(backend) + "/" + job + "/" + std::to_string(side), 5,
            [=](benchmark::State & state) { return RunKernel(state, backend, job, side); });
      }
    }
  }
}
} // namespace clreg::testing
