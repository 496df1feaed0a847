#include "clregGaussians.h"

#include "BackendChoice.h"
#include "Convolve.h"
#include "Recursion.h"
#include "Text.h"
#include "Warp.h"

namespace clreg
{
namespace
{
// Stock ITK truncates after each axis, which turns any other rounding into whole steps.
PixelType
ConvolutionType(PixelType input, PixelType output)
{
  return FitsFloat(input) && output == PixelType::Float32 ? PixelType::Float32 : PixelType::Float64;
}

PixelBuffer
Convolved(const Executor & executor, PixelBuffer scalars, const AxisTaps & taps, PixelType real, PixelType output)
{
  for (int axis = 2; axis >= 0; --axis)
  {
    if (!taps[axis].empty())
    {
      scalars = ComponentOf(executor, scalars, 0, real, scalars.region);
      scalars = Convolve(executor, scalars, axis, taps[axis], RepeatedEdges);
      scalars = ComponentOf(executor, scalars, 0, output, scalars.region);
    }
  }
  return scalars;
}

Region
RegionUnder(const AxisTaps & taps, const Region & output, const Region & input)
{
  Region region;
  for (int axis = 0; axis < 3; ++axis)
  {
    const auto radius = static_cast<std::int64_t>(taps[axis].size() / 2);
    region.start[axis] = std::max(output.start[axis] - radius, input.start[axis]);
    region.size[axis] = std::min(output.End(axis) + radius, input.End(axis)) - region.start[axis];
  }
  return region;
}

// docs/performance.md says where the estimates come from.
double
CoreSecondsPerValue(const AxisTaps & taps)
{
  return 4e-9 + 1e-10 * static_cast<double>(taps[0].size() + taps[1].size() + taps[2].size());
}

BackendReport
FilterComponents(const Execution &                                                              execution,
                 const ImageView &                                                              input,
                 const OutputView &                                                             output,
                 PixelType                                                                      real,
                 double                                                                         coreSecondsPerValue,
                 const std::function<PixelBuffer(const Executor &, const PixelBuffer &, int)> & filter)
{
  CheckGrid(input.region, input.indexToWorld, "the input");
  Workload workload;
  workload.coreSeconds = coreSecondsPerValue * static_cast<double>(output.region.Count() * output.components);
  workload.transferBytes = TransferBytesOf(input) + TransferBytesOf(output);
  workload.needsDoubles = real == PixelType::Float64;
  workload.details = SizeText(output.region.size);
  return RunOnBackend(execution, workload,
                      [&](const Executor & executor)
                      {
                        const PixelBuffer pixels = Fetch(executor, input);
                        Produce(executor, output,
                                [&](const PixelBuffer & result)
                                {
                                  for (int component = 0; component < result.components; ++component)
                                  {
                                    CopyComponent(executor, filter(executor, pixels, component), 0, result, component);
                                  }
                                });
                      });
}

void
FillLevel(const Executor &     executor,
          const PixelBuffer &  input,
          const AffineMap &    inputToWorld,
          const PyramidLevel & level)
{
  const PixelType   type = level.output.type;
  const PixelBuffer smoothed = Convolved(executor, input, level.taps, ConvolutionType(type, type), type);
  const Resident    held = executor.Keep(smoothed.pixels);
  ResampleOn(executor, { nullptr, type, input.region, inputToWorld, 1, &held }, {}, level.output,
             { Interpolation::Linear, false, {} });
}
} // namespace

BackendReport
ConvolveAxes(const Execution & execution, const ImageView & input, const OutputView & output, const AxisTaps & taps)
{
  const PixelType real = ConvolutionType(input.type, output.type);
  const Region    region = RegionUnder(taps, output.region, input.region);
  return FilterComponents(
    execution, input, output, real, CoreSecondsPerValue(taps),
    [&](const Executor & executor, const PixelBuffer & pixels, int component)
    { return Convolved(executor, ComponentOf(executor, pixels, component, real, region), taps, real, output.type); });
}

BackendReport
SmoothRecursively(const Execution &  execution,
                  const ImageView &  input,
                  const OutputView & output,
                  const Vector &     sigmas)
{
  const PixelType real =
    FitsFloat(input.type) && output.type != PixelType::Float64 ? PixelType::Float32 : PixelType::Float64;
  return FilterComponents(execution, input, output, real, 1e-8,
                          [&](const Executor & executor, const PixelBuffer & pixels, int component)
                          {
                            PixelBuffer scalars = ComponentOf(executor, pixels, component, real, input.region);
                            for (int axis = 0; axis < 3; ++axis)
                            {
                              scalars =
                                sigmas[axis] > 0 ? RecursiveGaussian(executor, scalars, axis, sigmas[axis]) : scalars;
                            }
                            return scalars;
                          });
}

BackendReport
BuildPyramid(const Execution & execution, const ImageView & input, const std::vector<PyramidLevel> & levels)
{
  CheckGrid(input.region, input.indexToWorld, "the input");
  const PixelType type = levels.front().output.type;
  Workload        workload;
  workload.transferBytes = TransferBytesOf(input);
  for (const PyramidLevel & level : levels)
  {
    workload.coreSeconds += CoreSecondsPerValue(level.taps) * static_cast<double>(input.region.Count()) +
                            1.5e-8 * static_cast<double>(level.output.region.Count());
    workload.transferBytes += TransferBytesOf(level.output);
  }
  workload.needsDoubles =
    type != PixelType::Float32 || input.type == PixelType::Float64 || FarthestIndex(input.region) > LongestFloatAxis;
  workload.details = SizeText(input.region.size) + " to " + std::to_string(levels.size()) + " levels";
  return RunOnBackend(execution, workload,
                      [&](const Executor & executor)
                      {
                        const PixelBuffer pixels = ComponentOf(executor, Fetch(executor, input), 0, type, input.region);
                        for (const PyramidLevel & level : levels)
                        {
                          FillLevel(executor, pixels, input.indexToWorld, level);
                        }
                      });
}
} // namespace clreg
