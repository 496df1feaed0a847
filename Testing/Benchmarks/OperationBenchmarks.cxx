// The operations on images that are on the backend already. "copies" is the time over that of copying the input there.
#include "Arithmetic.h"
#include "Benchmarks.h"
#include "Cells.h"
#include "Crop.h"
#include "DeviceList.h"
#include "Equalize.h"
#include "Intensity/Histogram.h"
#include "Morphology.h"

#include <map>

namespace clreg::testing
{
namespace
{
using Work = std::function<void()>;

struct Job
{
  Index                                                      size;
  PixelType                                                  type;
  std::function<Work(const Executor &, const PixelBuffer &)> prepare;
};

PixelBuffer
Like(const Executor & executor, const PixelBuffer & image)
{
  return AllocatePixels(executor, image.type, image.region);
}

Work
Subtraction(const Executor & executor, const PixelBuffer & input)
{
  return [&, output = Like(executor, input)] {
    Calculate(executor, input, {}, output, { Operation::Subtract, { 0.1 } });
  };
}

// With the bins' table and the counts' download.
Work
Counting(const Executor & executor, const PixelBuffer & input)
{
  return [&] { PixelCensus(executor, { input }).Count({ BinEdges::Even(0, 1000, 256) }); };
}

Work
CountingOfZeros(const Executor & executor, const PixelBuffer & input)
{
  executor.Zero(input.pixels, input.region.Count() * sizeof(float));
  return Counting(executor, input);
}

Work
Equalization(const Executor & executor, const PixelBuffer & input)
{
  return [&, output = Like(executor, input)] { Equalize(executor, input, {}, output, {}); };
}

// Boxes of 5 to 25% of each side.
Work
ThousandCrops(const Executor & executor, const PixelBuffer & input)
{
  std::mt19937 random(1); // NOLINT(cert-msc51-cpp): every run gets the same job.
  const auto   draw = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  std::vector<CropBox> boxes(1000);
  for (CropBox & box : boxes)
  {
    box.first = { draw(0, 0.75), draw(0, 0.75), 0 };
    box.second = { box.first[0] + draw(0.05, 0.25), box.first[1] + draw(0.05, 0.25), 0 };
  }
  const CropSettings settings{ { 64, 64, 1 } };
  const Buffer       plans = executor.Upload(PlanCrops({ { nullptr, input.type, input.region, {} } }, boxes, settings));
  const PixelBuffer  crops = AllocatePixels(executor, PixelType::Float32, { {}, { 64, 64, 1000 } });
  return [=, &executor] { Crop(executor, input, plans, settings, crops); };
}

Work
RodiniaFrame(const Executor & executor, const PixelBuffer & input)
{
  return [&]
  {
    ScoreMaps maps;
    ScoreAndDilate(executor, input, RingsFor({ nullptr, input.type, input.region, {} }, { {}, true }), maps);
  };
}

Work
DilationByDisc(const Executor & executor, const PixelBuffer & input)
{
  return [&, output = Like(executor, input)] {
    ApplyElement(executor, input, output, { Element::Ball(12, { 1, 1, 0 }), false, {} });
  };
}

double
RunOperation(benchmark::State & state, Backend backend, const Job & job)
{
  const Executor executor(backend == Backend::OpenCL ? OpenDevice({ backend, 1, {}, {} }).get() : nullptr, Threads());
  const Region   region{ {}, job.size };
  static std::vector<float> noise;
  if (noise.size() != region.Count())
  {
    noise.resize(region.Count());
    FillWithNoise(noise.data(), noise.size());
  }
  const PixelBuffer floats{ executor.Upload(noise), PixelType::Float32, region };
  const PixelBuffer input = AllocatePixels(executor, job.type, region);
  Calculate(executor, floats, {}, input, { Operation::Multiply, { job.type == PixelType::UInt8 ? 0.255 : 1 } });
  const PixelBuffer copy = Like(executor, input);
  const double      seconds = SecondsPerRun(executor, job.prepare(executor, input));
  state.counters["copies"] =
    seconds /
    SecondsPerRun(executor, [&] { executor.Copy(copy.pixels, 0, input.pixels, region.Count() * BytesOf(input.type)); });
  return seconds;
}
} // namespace

void
RegisterOperationBenchmarks()
{
  constexpr Index                  cube{ 512, 512, 512 };
  const std::map<std::string, Job> jobs{ { "arithmetic", { cube, PixelType::Float32, Subtraction } },
                                         { "histogram", { cube, PixelType::Float32, Counting } },
                                         { "histogram-constant", { cube, PixelType::Float32, CountingOfZeros } },
                                         { "equalize", { cube, PixelType::UInt8, Equalization } },
                                         { "crops", { { 1024, 1024, 1 }, PixelType::Float32, ThousandCrops } },
                                         { "rodinia", { { 640, 480, 1 }, PixelType::UInt8, RodiniaFrame } },
                                         { "dilate", { { 4096, 4096, 1 }, PixelType::Float32, DilationByDisc } } };
  for (const Backend backend : { Backend::OpenCL, Backend::CPU })
  {
    for (const auto & job : jobs)
    {
      Add(std::string("operation/") + NameOf(backend) + "/" + job.first, 5,
          [=](benchmark::State & state) { return RunOperation(state, backend, job.second); });
    }
  }
}
} // namespace clreg::testing
