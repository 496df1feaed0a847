#include "clregGaussians.h"

#include "Compute/BackendChoice.h"
#include "Compute/HostMemory.h"
#include "Compute/ImageJob.h"
#include "Compute/Pieces.h"
#include "Compute/Text.h"
#include "Resample/Convolve.h"
#include "Resample/Recursion.h"
#include "Resample/Warp.h"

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

Index
RadiiOf(const AxisTaps & taps)
{
  const auto radius = [&taps](int axis) { return static_cast<std::int64_t>(taps[axis].size() / 2); };
  return { radius(0), radius(1), radius(2) };
}

// docs/explanation/performance.md says where the estimates come from.
double
CoreSecondsPerValue(const AxisTaps & taps)
{
  return 4e-9 + 1e-10 * static_cast<double>(taps[0].size() + taps[1].size() + taps[2].size());
}

Workload
WorkloadOfFilter(const ImageView & input, const OutputView & output, PixelType real, double coreSecondsPerValue)
{
  CheckGrid(input.region, input.indexToWorld, "the input");
  Workload workload;
  workload.coreSeconds = coreSecondsPerValue * static_cast<double>(output.region.Count() * output.components);
  workload.transferBytes = TransferBytesOf(input) + TransferBytesOf(output);
  workload.needsDoubles = real == PixelType::Float64;
  workload.details = SizeText(output.region.size);
  return workload;
}

/** Gives `filter` each component, as `type`, of what lies within `radii` of a result. */
Filler
ByComponent(const Executor &                                        executor,
            const ImageView &                                       input,
            PixelType                                               type,
            const Index &                                           radii,
            const std::function<PixelBuffer(const PixelBuffer &)> & filter)
{
  return [=, &executor](const PixelBuffer & result)
  {
    const Region      region = Around(result.region, radii, input.region);
    const PixelBuffer pixels = FetchAtLeast(executor, input, region);
    for (int component = 0; component < result.components; ++component)
    {
      CopyComponent(executor, filter(ComponentOf(executor, pixels, component, type, region)), 0, result, component);
    }
  };
}

Filler
Smoother(const Executor & executor, const ImageView & input, PixelType real, const Vector & sigmas)
{
  const auto smooth = [&executor, sigmas](PixelBuffer scalars)
  {
    for (int axis = 0; axis < 3; ++axis)
    {
      scalars = sigmas[axis] > 0 ? RecursiveGaussian(executor, scalars, axis, sigmas[axis]) : scalars;
    }
    return scalars;
  };
  return ByComponent(executor, input, real, {}, smooth);
}

/** An image between two steps that each go in pieces. */
struct Intermediate
{
  Intermediate(const ImageView & like, PixelType type)
    : storage(HostPool().Take(like.region.Count() * like.components * BytesOf(type)))
    , in{ storage.get(), type, like.region, like.indexToWorld, like.components }
    , out{ storage.get(), type, like.region, like.indexToWorld, like.components }
  {
  }

  Buffer     storage;
  ImageView  in;
  OutputView out;
};

// The recursion needs whole lines, so if it has to go in pieces, each axis takes those of another shape.
void
SmoothWithinMemory(
  const Executor & executor, const ImageView & input, const OutputView & output, PixelType real, const Vector & sigmas)
{
  if (Fits([&] { Produce(executor, output, Smoother(executor, input, real, sigmas)); }))
  {
    return;
  }
  const Intermediate between(input, real);
  for (int axis = 0; axis < 3; ++axis)
  {
    Vector own{};
    own[axis] = sigmas[axis];
    ProduceInPieces(executor, axis == 2 ? output : between.out,
                    Smoother(executor, axis == 0 ? input : between.in, real, own), axis);
  }
}

constexpr ResampleSettings LevelSampling{ Interpolation::Linear, false, {} };

PixelBuffer
SmoothedFor(const PyramidLevel & level, const Executor & executor, const PixelBuffer & scalars)
{
  const PixelType type = level.output.type;
  return Convolved(executor, scalars, level.taps, ConvolutionType(type, type), type);
}

// Whole if that fits, or else in pieces.
void
FillLevels(const Executor & executor, const ImageView & input, const std::vector<PyramidLevel> & levels)
{
  const PixelType type = levels.front().output.type;
  const auto      fillWhole = [&]
  {
    const PixelBuffer pixels = ComponentOf(executor, Fetch(executor, input), 0, type, input.region);
    for (const PyramidLevel & level : levels)
    {
      const Resident held = executor.Keep(SmoothedFor(level, executor, pixels).pixels);
      ResampleOn(executor, { nullptr, type, input.region, input.indexToWorld, 1, &held }, {}, level.output,
                 LevelSampling);
    }
  };
  if (Fits(fillWhole))
  {
    return;
  }
  const Intermediate smoothed(input, type);
  for (const PyramidLevel & level : levels)
  {
    ProduceInPieces(executor, smoothed.out,
                    ByComponent(executor, input, level.output.type, RadiiOf(level.taps),
                                [&](const PixelBuffer & scalars) { return SmoothedFor(level, executor, scalars); }));
    ResampleOn(executor, smoothed.in, {}, level.output, LevelSampling);
  }
}
} // namespace

BackendReport
ConvolveAxes(const Execution & execution, const ImageView & input, const OutputView & output, const AxisTaps & taps)
{
  const PixelType real = ConvolutionType(input.type, output.type);
  const auto      job = [&](const Executor & executor)
  {
    const auto convolved = [&](const PixelBuffer & scalars)
    { return Convolved(executor, scalars, taps, real, output.type); };
    ProduceWithinMemory(executor, output, ByComponent(executor, input, real, RadiiOf(taps), convolved));
  };
  return RunOnBackend(execution, WorkloadOfFilter(input, output, real, CoreSecondsPerValue(taps)), job);
}

BackendReport
SmoothRecursively(const Execution &  execution,
                  const ImageView &  input,
                  const OutputView & output,
                  const Vector &     sigmas)
{
  const PixelType real =
    FitsFloat(input.type) && output.type != PixelType::Float64 ? PixelType::Float32 : PixelType::Float64;
  return RunOnBackend(execution, WorkloadOfFilter(input, output, real, 1e-8),
                      [&](const Executor & executor) { SmoothWithinMemory(executor, input, output, real, sigmas); });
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
  return RunOnBackend(execution, workload, [&](const Executor & executor) { FillLevels(executor, input, levels); });
}
} // namespace clreg
