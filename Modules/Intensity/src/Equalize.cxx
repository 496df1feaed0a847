#include "Equalize.h"

#include "Compute/ImageJob.h"
#include "Intensity/Histogram.h"
#include "Levels.h"
#include "clregErrors.h"

namespace clreg
{
namespace
{
using Range = std::array<double, 2>;

Range
RangeOf(PixelType type)
{
  return VisitPixelType(type,
                        [](auto pixel)
                        {
                          using Limits = std::numeric_limits<decltype(pixel)>;
                          return Range{ static_cast<double>(Limits::lowest()), static_cast<double>(Limits::max()) };
                        });
}

Range
OutputRangeOf(const EqualizeSettings & settings, PixelType type)
{
  return settings.outputRange.value_or(BytesOf(type) <= 2 ? RangeOf(type)
                                                          : Range{ 0, IsInteger(type) ? 65535.0 : 1.0 });
}

Index
TilesOf(const EqualizeSettings & settings, const Index & size)
{
  return { std::min(settings.tiles[0], size[0]), std::min(settings.tiles[1], size[1]),
           std::min(settings.tiles[2], size[2]) };
}

void
Check(const EqualizeSettings & settings, const Index & size, PixelType output)
{
  const std::size_t mostBins = settings.isAdaptive ? MostTileBins : MostEqualizedBins;
  const std::size_t bins = settings.bins.value_or(256);
  if (bins < 1 || bins > mostBins)
  {
    throw InputError("the number of bins must be from 1 to " + std::to_string(mostBins));
  }
  const auto [low, high] = OutputRangeOf(settings, output);
  if (!(low < high) || low < RangeOf(output)[0] || high > RangeOf(output)[1] ||
      high - low > RangeOf(PixelType::Float32)[1])
  {
    throw InputError("the output range is not in order, or does not fit the output's pixel type");
  }
  if (IsInteger(output) && (low != std::rint(low) || high != std::rint(high) || high - low >= 0x1p32))
  {
    throw InputError("the output range of an integer type must be whole numbers, less than 2^32 apart");
  }
  const Index tiles = TilesOf(settings, size);
  if (settings.isAdaptive &&
      (std::min({ tiles[0], tiles[1], tiles[2] }) < 1 || Region{ {}, tiles }.Count() * bins > MostHistogramBins))
  {
    throw InputError("each axis needs a tile, and all tiles may have up to " + std::to_string(MostHistogramBins) +
                     " bins");
  }
  if (settings.isAdaptive && !(settings.clipLimit >= 1))
  {
    throw InputError("the clip limit must be at least 1");
  }
}

// Empty for a constant image, where that is known.
std::optional<BinEdges>
EdgesFor(const Executor &         executor,
         const PixelBuffer &      input,
         const PixelBuffer &      mask,
         const EqualizeSettings & settings)
{
  auto [low, high] = RangeOf(input.type);
  if (BytesOf(input.type) > 1 || settings.bins || settings.isAdaptive)
  {
    const Spread spread = SpreadOf(executor, input, mask);
    low = spread.low;
    high = spread.high;
  }
  if (low == high)
  {
    return std::nullopt;
  }
  if (!IsInteger(input.type))
  {
    return BinEdges::Even(low, high, settings.bins.value_or(settings.isAdaptive ? 256 : 4096));
  }
  const double values = high - low + 1;
  const double bins = settings.isAdaptive ? std::min(values, 256.0) : values <= MostEqualizedBins ? values : 4096;
  return BinEdges::Even(low - 0.5, high + 0.5, settings.bins.value_or(static_cast<std::size_t>(bins)));
}

// A voxel belongs to the tile that its centre lies in.
std::vector<TilePlace>
PlacesOf(const Index & size, const Index & tiles, int bins)
{
  std::vector<TilePlace> places;
  for (int axis = 0, stride = bins; axis < 3; stride *= static_cast<int>(tiles[axis++]))
  {
    const auto last = static_cast<int>(tiles[axis] - 1);
    for (std::int64_t n = 0; n < size[axis]; ++n)
    {
      const double position = static_cast<double>((2 * n + 1) * tiles[axis]) / static_cast<double>(2 * size[axis]);
      const double among = std::clamp<double>(position - 0.5, 0, last);
      const auto   before = static_cast<int>(among);
      places.push_back({ static_cast<int>(position) * stride, before * stride, std::min(before + 1, last) * stride,
                         static_cast<float>(among - before) });
    }
  }
  return places;
}
} // namespace

void
Equalize(const Executor &         executor,
         const PixelBuffer &      input,
         const PixelBuffer &      mask,
         const PixelBuffer &      output,
         const EqualizeSettings & settings)
{
  const std::optional<BinEdges> edges = EdgesFor(executor, input, mask, settings);
  const auto [low, high] = OutputRangeOf(settings, output.type);
  // With one bin, global equalisation changes nothing.
  Levels    levels{ TableOf(executor, edges.value_or(BinEdges{ { 0 }, 0 }), input.type), {}, low };
  const int bins = levels.table.binning.bins;
  if (!settings.isAdaptive || !edges)
  {
    const double topLevel = IsInteger(output.type) ? high - low : 0x1p31;
    levels.step = (high - low) / topLevel;
    levels.values = ScanCounts(executor, input, output, CountBins(executor, input, mask, levels.table, bins), 1,
                               { bins, static_cast<Unsigned>(topLevel), 0 });
    ApplyLevels(executor, input, output, levels, {});
    return;
  }
  constexpr Unsigned topLevel = 1U << 19U; // The most that LevelOf's products allow.
  const Index        tiles = TilesOf(settings, input.region.size);
  const auto         tileCount = static_cast<int>(Region{ {}, tiles }.Count());
  const Buffer       places = executor.Upload(PlacesOf(input.region.size, tiles, bins));
  PixelBuffer        indices;
  AddBinIndices(executor, input, mask, levels.table, 1, indices);
  AddTileIndices(executor, input, output, places, indices);
  const Buffer counts = CountBins(executor, indices, {}, TableOfIndices(tileCount * bins), tileCount * bins);
  levels.step = (high - low) / topLevel;
  levels.values = ScanCounts(executor, input, output, counts, tileCount,
                             { bins, topLevel, static_cast<float>(std::min(settings.clipLimit / bins, 1.0)) });
  ApplyLevels(executor, input, output, levels, places);
}

BackendReport
Equalize(const Execution &        execution,
         const ImageView &        input,
         const Mask &             mask,
         const OutputView &       output,
         const EqualizeSettings & settings)
{
  Workload workload = WorkloadOver(input, settings.isAdaptive ? 1e-8 : 3e-9, mask);
  Check(settings, input.region.size, output.type);
  workload.transferBytes += TransferBytesOf(output);
  workload.needsDoubles |= !EqualizesInFloat(input.type, output.type);
  return RunOnBackend(execution, workload,
                      [&](const Executor & executor)
                      {
                        const PixelBuffer pixels = FetchRegion(executor, input, output.region);
                        const PixelBuffer includes = FetchMask(executor, mask, output.region);
                        Produce(executor, output,
                                [&](const PixelBuffer & result)
                                { Equalize(executor, pixels, includes, result, settings); });
                      });
}
} // namespace clreg
