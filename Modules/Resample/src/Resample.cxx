#include "Compute/BackendChoice.h"
#include "Compute/ImageJob.h"
#include "Compute/Pieces.h"
#include "Compute/Text.h"
#include "Compute/Volume.h"
#include "Resample/Warp.h"
#include "Transform/ChainCut.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
// A double would not hold every label on the way from one 64-bit type to the other.
PixelType
TypeToRead(PixelType input, PixelType output, const ResampleSettings & settings)
{
  const auto isWide = [](PixelType type) { return IsInteger(type) && BytesOf(type) == 8; };
  return PicksPixels(settings) && isWide(input) && isWide(output) ? output : input;
}

// docs/explanation/performance.md says where these come from.
double
CoreSecondsPerValue(const ResampleSettings & settings)
{
  const int      taps = WindowWidth(settings);
  const Vector & reaches = settings.label.reaches;
  const double   voters = (2 * reaches[0] + 1) * (2 * reaches[1] + 1) * (2 * reaches[2] + 1);
  return 1.5e-8 + (UsesTaps(settings.interpolation) ? 4e-10 * taps * taps * taps : 0) +
         (settings.interpolation == Interpolation::Label ? 1e-9 * voters : 0);
}

template <typename Real>
void
WarpComponents(const Executor &            executor,
               const ImageView &           input,
               const CompiledChain<Real> & chain,
               const PixelBuffer &         output,
               ResampleSettings            settings,
               const ResampleExtras &      extras)
{
  constexpr PixelType  real = PixelTypeOf<Real>();
  SplineCoefficients * kept = settings.interpolation == Interpolation::BSpline ? extras.kept : nullptr;
  const bool           isKept =
    kept != nullptr && !kept->components.empty() && kept->type == real && executor.Holds(kept->components.front());
  const bool        usesTaps = UsesTaps(settings.interpolation);
  const PixelBuffer pixels = isKept && !settings.extrapolates ? PixelBuffer() : Fetch(executor, input);

  SplineCoefficients made{ {}, real };
  const auto         warp = [&](int component, const PixelBuffer & scalars)
  {
    PixelBuffer source{ {}, TypeToRead(input.type, output.type, settings), input.region };
    if (!usesTaps || settings.extrapolates)
    {
      source = ComponentOf(executor, pixels, component, source.type, input.region);
    }
    Buffer prefiltered = isKept ? kept->components[component].buffer : Buffer();
    if (usesTaps && !isKept)
    {
      prefiltered =
        Prefiltered(executor, ComponentOf(executor, pixels, component, real, input.region), settings).pixels;
    }
    // Without a prefilter, the CPU's buffer may be the caller's own.
    if (kept != nullptr && prefiltered.use_count() > 0)
    {
      made.components.push_back(executor.Keep(prefiltered));
    }
    settings.outside = extras.outsides.empty() ? settings.outside : extras.outsides[component];
    Warp(executor, source, chain, scalars, settings, prefiltered);
  };
  FillByComponent(executor, output, warp);
  if (kept != nullptr)
  {
    executor.Finish(); // Coefficients from a failed launch must not be kept.
    *kept = made;
  }
}

// Whole if that fits, or else in pieces.
template <typename Real>
void
ResampleAs(const Executor &            executor,
           const ImageView &           input,
           const Chain &               chain,
           const OutputView &          output,
           const ResampleSettings &    settings,
           const ResampleExtras &      extras,
           const CompiledChain<Real> * ready)
{
  const auto compile = [&](const PackedChain & steps)
  { return Compile<Real>(steps, output.indexToWorld, input.indexToWorld.Inverse()); };
  const auto warpWhole = [&]
  {
    const auto compiled = ready != nullptr ? *ready : compile(Pack<Real>(executor, chain));
    Produce(executor, output,
            [&](const PixelBuffer & pixels) { WarpComponents(executor, input, compiled, pixels, settings, extras); });
  };
  if (Fits(warpWhole))
  {
    return;
  }
  if (extras.kept != nullptr)
  {
    *extras.kept = {};
  }
  const auto whole = compile(Pack<Real>(executor.OnHost(), chain));
  const int  margin = WindowWidth(settings) / 2 + 1 + PrefilterRadius(settings, PixelTypeOf<Real>());
  const auto warpPiece = [&](const PixelBuffer & piece)
  {
    const ChainCut<Real> cut = CutChain(executor, whole, piece.region);
    ImageView            part = input;
    part.region = cut.Reached(input.region, margin);
    const Resident held = executor.Keep(FetchRegion(executor, input, part.region).pixels);
    part.resident = &held;
    WarpComponents(executor, part, cut.chain, piece, settings, { extras.outsides });
  };
  ProduceInPieces(executor, output, warpPiece);
}

// Whether a float cannot hold the pixels, or their coordinates to a thousandth of a voxel.
bool
WarpNeedsDoubles(const ImageView & input, const OutputView & output, const ResampleSettings & settings)
{
  const bool copies = CopiesPixels(TypeToRead(input.type, output.type, settings), output.type, settings);
  const bool comparesDoubles = settings.interpolation == Interpolation::Label && input.type == PixelType::Float64;
  return comparesDoubles || (!copies && (!FitsFloat(input.type) || output.type == PixelType::Float64)) ||
         std::max({ FarthestIndex(input.region), FarthestIndex(output.region), settings.longestWholeAxis }) >
           LongestFloatAxis;
}
} // namespace

int
WindowWidth(const ResampleSettings & settings)
{
  const Vector & reaches = settings.label.reaches;
  switch (settings.interpolation)
  {
    case Interpolation::BSpline:
      return settings.splineOrder + 1;
    case Interpolation::Sinc:
      return 2 * settings.sinc.radius;
    case Interpolation::Label:
      return static_cast<int>(std::ceil(2 * *std::max_element(reaches.begin(), reaches.end()))) + 1;
    default:
      return 2;
  }
}

IndexBox
BoxOf(const Region & region)
{
  return { ExtentOf(region.start), ExtentOf({ region.End(0) - 1, region.End(1) - 1, region.End(2) - 1 }) };
}

void
ResampleOn(const Executor &             executor,
           const ImageView &            input,
           const Chain &                chain,
           const OutputView &           output,
           const ResampleSettings &     settings,
           const ResampleExtras &       extras,
           const CompiledChain<float> * compiled)
{
  const bool hasDoubles = !executor.OnDevice() || executor.Info().hasDoubles;
  WarpNeedsDoubles(input, output, settings)
    ? ResampleAs<double>(hasDoubles ? executor : executor.OnHost(), input, chain, output, settings, extras, nullptr)
    : ResampleAs<float>(executor, input, chain, output, settings, extras, compiled);
}

namespace
{
// The pinned voxels are resampled as an image of their own, through a field that leads to their targets.
void
ResamplePinned(const Executor &         executor,
               const ImageView &        input,
               const Chain &            chain,
               const OutputView &       output,
               const ResampleSettings & settings,
               const ResampleExtras &   extras)
{
  const std::vector<Vector> & targets = extras.pinned.targets;
  const auto                  width = static_cast<std::int64_t>(std::ceil(std::sqrt(targets.size())));
  const Region                region{ {}, { width, width, 1 } };
  std::vector<char>           values(region.Count() * output.components * BytesOf(output.type));
  if (!targets.empty())
  {
    std::vector<Vector> moves(region.Count());
    for (std::int64_t n = 0; n < static_cast<std::int64_t>(targets.size()); ++n)
    {
      const std::int64_t row = n / width;
      const Vector       own = input.indexToWorld({ static_cast<double>(n % width), static_cast<double>(row), 0 });
      std::transform(targets[n].begin(), targets[n].end(), own.begin(), moves[n].begin(), std::minus());
    }
    const DisplacementField field{ { moves.data(), PixelType::Float64, region, input.indexToWorld, 3 }, {} };
    ResampleOn(executor, input, { field },
               { values.data(), output.type, region, input.indexToWorld, output.components }, settings, extras);
  }
  ProducePatched(executor, output, extras.pinned.voxels, values.data(),
                 [&](const OutputView & whole) { ResampleOn(executor, input, chain, whole, settings, extras); });
}
} // namespace

BackendReport
Resample(const Execution &        execution,
         const ImageView &        input,
         const Chain &            chain,
         const OutputView &       output,
         const ResampleSettings & settings,
         const ResampleExtras &   extras)
{
  CheckGrid(input.region, input.indexToWorld, "the input");
  CheckGrid(output.region, output.indexToWorld, "the output");
  if (UsesTaps(settings.interpolation) && input.region.Count() > MostFilteredVoxels)
  {
    throw InputError("the input has more than " + std::to_string(MostFilteredVoxels) +
                     " voxels, the limit for cubic and sinc interpolation");
  }
  ImageView source = input;
  if (extras.kept != nullptr && !extras.kept->components.empty())
  {
    source.resident = &extras.kept->components.front();
  }
  Workload workload;
  workload.coreSeconds = static_cast<double>(output.region.Count() * output.components) *
                         (CoreSecondsPerValue(settings) + CoreSecondsPerVoxel(chain, output.indexToWorld));
  workload.transferBytes = TransferBytesOf(source) + TransferBytesOf(output);
  workload.needsDoubles = WarpNeedsDoubles(input, output, settings);
  workload.details = SizeText(input.region.size) + " to " + SizeText(output.region.size);
  return RunOnBackend(execution, workload,
                      [&](const Executor & executor)
                      { ResamplePinned(executor, input, chain, output, settings, extras); });
}
} // namespace clreg
