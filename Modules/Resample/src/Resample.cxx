#include "BackendChoice.h"
#include "Text.h"
#include "Volume.h"
#include "Warp.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
bool
FitsFloat(PixelType type)
{
  return BytesOf(type) <= 2 || type == PixelType::Float32;
}

std::int64_t
FarthestIndex(const Region & region)
{
  return std::max(
    { region.start[0] + region.size[0], region.start[1] + region.size[1], region.start[2] + region.size[2] });
}

void
CheckRegion(const Region & region, const std::string & name)
{
  if (FarthestIndex(region) > MostResampledSliceVoxels || region.size[0] * region.size[1] > MostResampledSliceVoxels)
  {
    throw InputError(name + " has more than " + std::to_string(MostResampledSliceVoxels) +
                     " voxels in a slice or along an axis");
  }
}

// docs/performance.md says where these come from.
double
CoreSecondsPerVoxel(const Chain & chain, const AffineMap & outputToWorld)
{
  PackedChain layout;
  for (const auto & step : chain)
  {
    if (const auto * spline = std::get_if<Spline>(&step))
    {
      layout.steps.emplace_back(SplineLayout{ spline->knotToWorld });
    }
    else
    {
      layout.steps.emplace_back(std::get<AffineMap>(step));
    }
  }
  const CompiledChain<float> compiled = Compile<float>(layout, outputToWorld, {});
  return 1.5e-8 + (compiled.isAligned ? 0 : 2e-8 * compiled.StageCount());
}
} // namespace

IndexBox
BoxOf(const Region & region)
{
  return { ExtentOf(region.start),
           ExtentOf({ region.start[0] + region.size[0] - 1, region.start[1] + region.size[1] - 1,
                      region.start[2] + region.size[2] - 1 }) };
}

bool
WarpNeedsDoubles(const ImageView & input, const OutputView & output, const ResampleSettings & settings)
{
  constexpr std::int64_t longestFloatAxis = 4096;
  const bool             copies = CopiesPixels(input.type, output.type, settings);
  return (!copies && (!FitsFloat(input.type) || output.type == PixelType::Float64)) ||
         std::max({ FarthestIndex(input.region), FarthestIndex(output.region), settings.longestWholeAxis }) >
           longestFloatAxis;
}

void
WarpToHost(const Executor &         executor,
           const ImageView &        input,
           const Buffer &           inputPixels,
           const Chain &            chain,
           const OutputView &       output,
           const ResampleSettings & settings,
           const PackedChain *      packedFloats)
{
  const auto warpIn = [&](auto real)
  {
    using Real = decltype(real);
    const PackedChain packed =
      std::is_same_v<Real, float> && packedFloats != nullptr ? *packedFloats : Pack<Real>(executor, chain);
    const auto compiled = Compile<Real>(packed, output.indexToWorld, input.indexToWorld.Inverse());
    executor.Produce(output.pixels, output.Bytes(),
                     [&](const Buffer & pixels)
                     {
                       Warp(executor, { inputPixels, input.type, input.region }, compiled,
                            { pixels, output.type, output.region }, settings);
                     });
  };
  WarpNeedsDoubles(input, output, settings) ? warpIn(double{}) : warpIn(float{});
}

BackendReport
Resample(const Execution &        execution,
         const ImageView &        input,
         const Chain &            chain,
         const OutputView &       output,
         const ResampleSettings & settings)
{
  CheckRegion(input.region, "the input");
  CheckRegion(output.region, "the output");
  if (input.region.Count() == 0 || output.region.Count() == 0)
  {
    throw InputError("an image to resample has no voxels");
  }
  if (!input.indexToWorld.IsInvertible() || !output.indexToWorld.IsInvertible())
  {
    throw InputError("an image to resample has a zero or non-finite spacing, origin or direction");
  }
  Workload workload;
  workload.coreSeconds = static_cast<double>(output.region.Count()) * CoreSecondsPerVoxel(chain, output.indexToWorld);
  workload.transferBytes = static_cast<double>(input.Bytes() + output.Bytes());
  workload.needsDoubles = WarpNeedsDoubles(input, output, settings);
  workload.details = SizeText(input.region.size) + " to " + SizeText(output.region.size);
  return RunOnBackend(
    execution, workload,
    [&](const Executor & executor)
    { WarpToHost(executor, input, executor.Borrow(input.pixels, input.Bytes()), chain, output, settings); });
}
} // namespace clreg
