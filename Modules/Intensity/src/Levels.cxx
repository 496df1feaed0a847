#include "Levels.h"

#include "Compute/Blocks.h"
#include "Compute/ImageJob.h"
#include "Compute/Volume.h"
#include "EqualizeProgram.h"

#include <numeric>

namespace clreg
{
namespace
{
Kernel
KernelFor(const char * name, const PixelBuffer & input, const PixelBuffer & output)
{
  return { EqualizeProgram, name,
           TypeOptions("PIXEL", input.type) + TypeOptions("OUTPUT", output.type) +
             (EqualizesInFloat(input.type, output.type) ? "" : " -DREAL=double") };
}

void
ScanTile(const Unsigned * counts, Leveling leveling, Unsigned * levels)
{
  const Unsigned * end = counts + leveling.bins;
  const Unsigned * lowest = std::find_if(counts, end, [](Unsigned count) { return count > 0; });
  Tally            tally{ std::accumulate(counts, end, 0U), lowest != end ? *lowest : 0, 0 };
  const Unsigned   limit = ClipLimit(tally.total, leveling);
  for (int bin = 0; bin < leveling.bins; ++bin)
  {
    levels[bin] = tally.clipped += std::min(counts[bin], limit);
  }
  for (int bin = 0; bin < leveling.bins; ++bin)
  {
    levels[bin] = LevelOf(bin, levels[bin], tally, leveling);
  }
  if (leveling.clipShare == 0)
  {
    levels[leveling.bins] = tally.total == tally.lowest ? 1 : 0;
  }
}

// Calls `visit(n, x, y, z)` with the places of a block's voxels.
template <typename TVisit>
void
WalkPlaces(const TilePlace * places, Extent size, std::ptrdiff_t first, int count, TVisit && visit)
{
  for (int n = 0; n < count;)
  {
    const auto      row = static_cast<int>((first + n) / size.x);
    const TilePlace y = places[size.x + row % size.y];
    const TilePlace z = places[size.x + size.y + row / size.y];
    for (auto x = static_cast<int>((first + n) % size.x); x < size.x && n < count; ++x, ++n)
    {
      visit(n, places[x], y, z);
    }
  }
}

template <typename Real>
CLREG_VECTORIZED void
ScaleLevels(const Real * levels, int count, int isConstant, const LevelScale<Real> scale, Real * values)
{
  CLREG_SIMD
  for (int n = 0; n < count; ++n)
  {
    values[n] = Equalized(values[n], levels[n], isConstant, scale);
  }
}

template <typename Real>
void
ApplyOnHost(const Executor &    executor,
            const PixelBuffer & input,
            const PixelBuffer & output,
            const Levels &      levels,
            const TilePlace *   places,
            LevelScale<Real>    scale)
{
  const auto * table = HostData<Unsigned>(levels.values);
  ForEachBlock(executor, input.region.Count(),
               [&](std::ptrdiff_t first, int count)
               {
                 Block<int>  bins;
                 Block<Real> found;
                 Block<Real> values;
                 FindBins(input, first, count, levels.table, Outliers::InEndBins, bins.data());
                 if (places != nullptr)
                 {
                   WalkPlaces(places, ExtentOf(input.region.size), first, count,
                              [&](int n, TilePlace x, TilePlace y, TilePlace z)
                              { found[n] = LevelAmongTiles(table + std::max(bins[n], 0), x, y, z); });
                 }
                 else
                 {
                   std::transform(bins.begin(), bins.begin() + count, found.begin(),
                                  [table](int bin) { return static_cast<Real>(table[std::max(bin, 0)]); });
                 }
                 LoadBlock(input, first, count, values.data());
                 ScaleLevels(found.data(), count,
                             places == nullptr ? static_cast<int>(table[levels.table.binning.bins]) : 0, scale,
                             values.data());
                 StoreBlock(values.data(), count, Rounding::ToNearest, output, first);
               });
}

template <typename Real>
void
ApplyIn(const Executor &    executor,
        const PixelBuffer & input,
        const PixelBuffer & output,
        const Levels &      levels,
        const Buffer &      places)
{
  const LevelScale<Real> scale{ static_cast<Real>(levels.low), static_cast<Real>(levels.step),
                                IsInteger(output.type) ? 0 : 1 };
  const BinTable &       table = levels.table;
  const auto             count = static_cast<int>(input.region.Count());
  if (!executor.OnDevice())
  {
    ApplyOnHost(executor, input, output, levels, HostData<TilePlace>(places), scale);
  }
  else if (places)
  {
    const Extent size = ExtentOf(input.region.size);
    executor.Launch(KernelFor("BlendTiles", input, output), OverItems(size), input.pixels, output.pixels, size, places,
                    table.binning, table.starts, levels.values, scale);
  }
  else if (BytesOf(input.type) == 1)
  {
    constexpr int span = 1024;
    const int     batches = DivideUp(count, 16);
    executor.Launch(KernelFor("LookUpBytes", input, output), OverGroups(DivideUp(batches, span)), input.pixels,
                    output.pixels, batches, span, table.binning, table.starts, levels.values, scale);
  }
  else
  {
    executor.Launch(KernelFor("LookUp", input, output), OverItems(count), input.pixels, output.pixels, count,
                    table.binning, table.starts, levels.values, scale);
  }
}
} // namespace

Buffer
ScanCounts(const Executor &    executor,
           const PixelBuffer & input,
           const PixelBuffer & output,
           const Buffer &      counts,
           int                 tiles,
           Leveling            leveling)
{
  Buffer levels = executor.Allocate<Unsigned>(tiles * leveling.bins + 1);
  if (executor.OnDevice())
  {
    executor.Launch(KernelFor("ScanCounts", input, output), OverGroups(tiles), counts, leveling, levels);
    return levels;
  }
  for (int first = 0; first < tiles * leveling.bins; first += leveling.bins)
  {
    ScanTile(HostData<Unsigned>(counts) + first, leveling, HostData<Unsigned>(levels) + first);
  }
  return levels;
}

void
AddTileIndices(const Executor &    executor,
               const PixelBuffer & input,
               const PixelBuffer & output,
               const Buffer &      places,
               const PixelBuffer & indices)
{
  const Extent size = ExtentOf(input.region.size);
  if (executor.OnDevice())
  {
    executor.Launch(KernelFor("AddTileIndices", input, output), OverItems(size), indices.pixels, size, places);
    return;
  }
  ForEachBlock(executor, input.region.Count(),
               [&](std::ptrdiff_t first, int count)
               {
                 int * own = HostData<int>(indices.pixels) + first;
                 WalkPlaces(HostData<TilePlace>(places), size, first, count,
                            [own](int n, TilePlace x, TilePlace y, TilePlace z)
                            { own[n] += own[n] >= 0 ? x.own + y.own + z.own : 0; });
               });
}

void
ApplyLevels(const Executor &    executor,
            const PixelBuffer & input,
            const PixelBuffer & output,
            const Levels &      levels,
            const Buffer &      places)
{
  (EqualizesInFloat(input.type, output.type) ? ApplyIn<float> : ApplyIn<double>)(executor, input, output, levels,
                                                                                 places);
}
} // namespace clreg
