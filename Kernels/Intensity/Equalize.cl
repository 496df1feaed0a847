// From PIXEL to OUTPUT. After the levels of global equalisation comes a flag for an image with one occupied bin.
#pragma OPENCL FP_CONTRACT OFF
#include "EqualizeMath.h"
#include "Indexing.h"
#include "Rounding.h"

#define MOST_ITEMS 256 // In a group.

// A group takes a tile, and each of its items a stretch of bins.
__kernel void
ScanCounts(__global const uint * restrict counts, Leveling leveling, __global uint * restrict levels)
{
  __local uint totals[MOST_ITEMS], lowests[MOST_ITEMS], clipped[MOST_ITEMS];
  const int    item = get_local_id(0);
  const int    items = get_local_size(0);
  const int    first = leveling.bins * item / items;
  const int    end = leveling.bins * (item + 1) / items;
  counts += ThisGroup().x * leveling.bins;
  levels += ThisGroup().x * leveling.bins;
  Tally own = { 0, 0, 0 };
  for (int bin = first; bin < end; ++bin)
  {
    own.lowest = own.total == 0 ? counts[bin] : own.lowest;
    own.total += counts[bin];
  }
  totals[item] = own.total;
  lowests[item] = own.lowest;
  barrier(CLK_LOCAL_MEM_FENCE);

  Tally tally = { 0, 0, 0 };
  for (int other = 0; other < items; ++other)
  {
    tally.lowest = tally.total == 0 ? lowests[other] : tally.lowest;
    tally.total += totals[other];
  }
  const uint limit = ClipLimit(tally.total, leveling);
  for (int bin = first; bin < end; ++bin)
  {
    own.clipped += min(counts[bin], limit);
  }
  clipped[item] = own.clipped;
  barrier(CLK_LOCAL_MEM_FENCE);

  uint cumulative = 0;
  for (int other = 0; other < items; ++other)
  {
    cumulative += other < item ? clipped[other] : 0;
    tally.clipped += clipped[other];
  }
  for (int bin = first; bin < end; ++bin)
  {
    cumulative += min(counts[bin], limit);
    levels[bin] = LevelOf(bin, cumulative, tally, leveling);
  }
  if (item == 0 && leveling.clipShare == 0)
  {
    levels[leveling.bins] = tally.total == tally.lowest;
  }
}

CLREG_INLINE OUTPUT
LookedUp(PIXEL pixel, Binning binning, __global const PIXEL * starts, __global const uint * levels, LevelScale scale)
{
  return RoundedOutput(Equalized(pixel, levels[BinOf(pixel, binning, starts)], levels[binning.bins], scale));
}

__kernel void
LookUp(__global const PIXEL * restrict input,
       __global OUTPUT * restrict output,
       int     count,
       Binning binning,
       __global const PIXEL * restrict starts,
       __global const uint * restrict levels,
       LevelScale scale)
{
  const size_t n = get_global_id(0);
  if (n < (size_t)count)
  {
    output[n] = LookedUp(input[n], binning, starts, levels, scale);
  }
}

// A group takes `span` batches of 16 pixels. The pool pads buffers to a whole page, so the last is whole too.
__kernel void
LookUpBytes(__global const uchar16 * restrict input,
            __global CLREG_JOIN(OUTPUT, 16) * restrict output,
            int      batches,
            int      span,
            Binning  binning,
            __global const PIXEL * restrict starts,
            __global const uint * restrict levels,
            LevelScale scale)
{
  __local OUTPUT table[256];
  FOR_EACH_IN_GROUP(byte, 256)
  {
    table[byte] = LookedUp((PIXEL)byte, binning, starts, levels, scale);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int first = ThisGroup().x * span;
  FOR_EACH_IN_GROUP(step, min(span, batches - first))
  {
    const uchar16 bytes = input[first + step];
#define FOUR(quad) table[(quad).x], table[(quad).y], table[(quad).z], table[(quad).w]
    output[first + step] =
      (CLREG_JOIN(OUTPUT, 16))(FOUR(bytes.s0123), FOUR(bytes.s4567), FOUR(bytes.s89ab), FOUR(bytes.scdef));
  }
}

// `places` holds those along x, then y, then z.
__kernel void
AddTileIndices(__global int * indices, Extent size, __global const TilePlace * restrict places)
{
  const Extent at = ThisItem();
  if (!IsBeyond(at, size) && indices[OffsetOf(size, at.x, at.y, at.z)] >= 0)
  {
    indices[OffsetOf(size, at.x, at.y, at.z)] +=
      places[at.x].own + places[size.x + at.y].own + places[size.x + size.y + at.z].own;
  }
}

__kernel void
BlendTiles(__global const PIXEL * restrict input,
           __global OUTPUT * restrict output,
           Extent size,
           __global const TilePlace * restrict places,
           Binning binning,
           __global const PIXEL * restrict starts,
           __global const uint * restrict levels,
           LevelScale scale)
{
  const Extent at = ThisItem();
  if (!IsBeyond(at, size))
  {
    const size_t n = OffsetOf(size, at.x, at.y, at.z);
    const float  level = LevelAmongTiles(levels + BinOf(input[n], binning, starts), places[at.x], places[size.x + at.y],
                                         places[size.x + size.y + at.z]);
    output[n] = RoundedOutput(Equalized(input[n], level, 0, scale));
  }
}
