// Histograms and ranges of PIXEL. In a program built with INDICES, a pixel is its own bin, or negative.
#pragma OPENCL FP_CONTRACT OFF
#include "BinMath.h"
#include "Indexing.h"
#include "Masks.h"
#include "PixelRange.h"

#define MOST_ITEMS 256 // In a group.
#define LOCAL_COUNTS 4096
#define LANES (16 / (int)sizeof(PIXEL))
#define COUNTS_VALUES (sizeof(PIXEL) == 1) // Bytes are counted as they are, and binned at the end.

// The pool pads a buffer to a whole page, so the last of these can be read too.
typedef union
{
  uint4 bits;
  PIXEL pixels[LANES];
} Batch;

CLREG_INLINE int
CountedBin(PIXEL value, PIXEL lowest, PIXEL highest, Binning binning, __global const PIXEL * starts)
{
#ifdef INDICES
  return value;
#else
  return value >= lowest && value <= highest ? BinOf(value, binning, starts) : -1;
#endif
}

// A group takes `span` batches. Neighbouring items count in their own copies of each bin, in other banks of local
// memory, so that a constant image is no slower than noise.
__kernel void
CountFewBins(__global const uint4 * restrict batches,
             __global const MASK * restrict mask,
             int     count,
             int     span,
             Binning binning,
             __global const PIXEL * restrict starts,
             __global uint * counts)
{
  __local uint shared[LOCAL_COUNTS];
  const int    slots = COUNTS_VALUES ? 256 : binning.bins;
  const int    copies = min(32, 1 << (31 - clz(LOCAL_COUNTS / slots)));
  FOR_EACH_IN_GROUP(n, slots * copies)
  {
    shared[n] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  __local uint * own = shared + get_local_id(0) % copies;
  const PIXEL    lowest = starts ? starts[0] : 0;
  const PIXEL    highest = starts ? starts[binning.bins] : 0;
  const int      first = ThisGroup().x * span;
  FOR_EACH_IN_GROUP(step, min(span, (count - 1) / LANES + 1 - first))
  {
    const Batch batch = { batches[first + step] };
    const int   offset = (first + step) * LANES;
    CLREG_UNROLL
    for (int lane = 0; lane < LANES; ++lane)
    {
      const PIXEL value = batch.pixels[lane];
      const int   slot = COUNTS_VALUES ? (uchar)value : CountedBin(value, lowest, highest, binning, starts);
      if (slot >= 0 && lane < count - offset && INCLUDES(mask, offset + lane))
      {
        atomic_inc(own + slot * copies);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(slot, slots)
  {
    uint sum = 0;
    for (int copy = 0; copy < copies; ++copy)
    {
      sum += shared[slot * copies + ((copy + slot) & (copies - 1))];
    }
    const int bin = COUNTS_VALUES ? CountedBin((PIXEL)slot, lowest, highest, binning, starts) : slot;
    if (sum > 0 && bin >= 0)
    {
      atomic_add(counts + bin, sum);
    }
  }
}

// An item adds a run of equal bins at once, so that a background does not queue at one count.
__kernel void
CountManyBins(__global const uint4 * restrict batches,
              __global const MASK * restrict mask,
              int     count,
              int     span,
              Binning binning,
              __global const PIXEL * restrict starts,
              __global uint * counts)
{
  const PIXEL lowest = starts ? starts[0] : 0;
  const PIXEL highest = starts ? starts[binning.bins] : 0;
  const int   first = ThisGroup().x * span;
  int         last = 0;
  uint        run = 0;
  FOR_EACH_IN_GROUP(step, min(span, (count - 1) / LANES + 1 - first))
  {
    const Batch batch = { batches[first + step] };
    const int   offset = (first + step) * LANES;
    CLREG_UNROLL
    for (int lane = 0; lane < LANES; ++lane)
    {
      const int bin = CountedBin(batch.pixels[lane], lowest, highest, binning, starts);
      if (bin >= 0 && lane < count - offset && INCLUDES(mask, offset + lane))
      {
        if (bin != last && run > 0)
        {
          atomic_add(counts + last, run);
          run = 0;
        }
        last = bin;
        ++run;
      }
    }
  }
  if (run > 0)
  {
    atomic_add(counts + last, run);
  }
}

// Adds `stride` times each pixel's bin to its index, or makes that -1.
__kernel void
AddBinIndices(__global const PIXEL * restrict pixels,
              __global const MASK * restrict mask,
              int     count,
              Binning binning,
              __global const PIXEL * restrict starts,
              int            stride,
              int            isFirst,
              __global int * indices)
{
  const size_t n = get_global_id(0);
  if (n < (size_t)count)
  {
    const int index = isFirst ? 0 : indices[n];
    const int bin = CountedBin(pixels[n], starts[0], starts[binning.bins], binning, starts);
    indices[n] = index >= 0 && bin >= 0 && INCLUDES(mask, n) ? index + stride * bin : -1;
  }
}

// For each `span` pixels: the lowest and highest, and the sum and count. In float where there are no doubles.
__kernel void
MeasureSpread(__global const PIXEL * restrict pixels,
              __global const MASK * restrict mask,
              int              count,
              int              span,
              __global PIXEL * ends,
              __global Real *  totals)
{
  __local PIXEL lows[MOST_ITEMS], highs[MOST_ITEMS];
  __local Real  sums[MOST_ITEMS], counts[MOST_ITEMS];
  const int     item = get_local_id(0);
  const int     group = ThisGroup().x;
  PIXEL         low = HIGHEST_PIXEL;
  PIXEL         high = LOWEST_PIXEL;
  Real          sum = 0;
  int           counted = 0;
  FOR_EACH_IN_GROUP(step, min(span, count - group * span))
  {
    const PIXEL value = pixels[group * span + step];
    if (IsFinitePixel(value) && INCLUDES(mask, group * span + step))
    {
      low = value < low ? value : low;
      high = value > high ? value : high;
      sum += value;
      ++counted;
    }
  }
  lows[item] = low;
  highs[item] = high;
  sums[item] = sum;
  counts[item] = counted;
  for (int distance = get_local_size(0) / 2; distance > 0; distance /= 2)
  {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < distance)
    {
      lows[item] = lows[item + distance] < lows[item] ? lows[item + distance] : lows[item];
      highs[item] = highs[item + distance] > highs[item] ? highs[item + distance] : highs[item];
      sums[item] += sums[item + distance];
      counts[item] += counts[item + distance];
    }
  }
  if (item == 0)
  {
    ends[2 * group] = lows[0];
    ends[2 * group + 1] = highs[0];
    totals[2 * group] = sums[0];
    totals[2 * group + 1] = counts[0];
  }
}
