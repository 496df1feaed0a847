// Mutual information of sparse samples under several linear maps at once; a group's y is its map.
// `samples` is four planes of `count` floats: x, y, z and the fixed value.
// `warped` is, for each map, four planes: the sample's cell or CLREG_LEFT_OUT, and the moving image's derivative. For a
// metric with no `histograms`, the first plane is its derivative.
#include "Chain.h"
#include "Indexing.h"
#include "InformationMath.h"
#include "Interpolation.h"

#define MOST_ITEMS 256 // In a group.
#define BATCH 4        // Samples whose fetches an item has in flight.
#define LANES 16       // Interleaved sums for each entry of a gradient.

__kernel void
DrawSamples(__global const float *     fixed,
            __global const float *     mask,
            Extent                     size,
            Lattice                    lattice,
            __global const ChainLink * links,
            int                        linkCount,
            __global const Real4 *     controlPoints,
            PointMap                   last,
            __global float *           samples)
{
  const int count = CountOf(lattice.cells);
  const int n = get_global_id(0);
  if (n >= count)
  {
    return;
  }
  const Point p = { SamplePosition(&lattice, n, 0), SamplePosition(&lattice, n, 1), SamplePosition(&lattice, n, 2) };
  const Point mapped = ThroughChain(links, linkCount, controlPoints, &last, p);
  samples[n] = mapped.x;
  samples[n + count] = mapped.y;
  samples[n + 2 * count] = mapped.z;
  samples[n + 3 * count] =
    IsCovered(mask, size, p.x, p.y, p.z) ? fmax(SampleWithGradient(fixed, size, p).value, 0.0F) : CLREG_LEFT_OUT;
}

// Also clears the histogram of the `next` count, which then needs no launch for that.
CLREG_INLINE void
ClearCells(__local uint * shared, __global uint * next)
{
  FOR_EACH_IN_GROUP(cell, CLREG_CELLS)
  {
    shared[cell] = 0;
    if (get_global_id(0) < get_local_size(0))
    {
      next[cell] = 0;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

CLREG_INLINE void
CountBin(__local uint * shared, JointBin bin)
{
  atomic_add(&shared[bin.cell], CLREG_SAMPLE_WEIGHT - bin.upperWeight);
  if (bin.upperWeight)
  {
    atomic_add(&shared[bin.cell + 1], bin.upperWeight);
  }
}

CLREG_INLINE void
MergeCells(__local const uint * shared, __global uint * histogram)
{
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(cell, CLREG_CELLS)
  {
    if (shared[cell])
    {
      atomic_add(&histogram[cell], shared[cell]);
    }
  }
}

__kernel void
CountJointBins(__global const float * restrict samples,
               int count,
               __global const float * restrict moving,
               __global const float * restrict mask,
               Extent                    size,
               __global const PointMap * maps,
               int                       bins,
               __global float * restrict warped,
               __global uint * histograms,
               __global uint * next)
{
  __local uint   shared[CLREG_CELLS];
  const Extent   group = ThisGroup();
  const PointMap map = maps[group.y];
  ClearCells(shared, next + group.y * CLREG_CELLS);
  const int items = get_local_size(0);
  const int end = min((group.x + 1) * CLREG_SAMPLES_PER_BLOCK, count);
  warped += (size_t)group.y * 4 * count;
  for (int first = group.x * CLREG_SAMPLES_PER_BLOCK + get_local_id(0); first < end; first += BATCH * items)
  {
    ValueAndGradient moved[BATCH];
    Point            places[BATCH];
    float            fixed[BATCH];
    CLREG_UNROLL
    for (int own = 0; own < BATCH; ++own)
    {
      const int n = min(first + own * items, end - 1);
      fixed[own] = samples[n + 3 * count];
      places[own] = MapPoint(&map, samples[n], samples[n + count], samples[n + 2 * count]);
      moved[own] = SampleWithGradient(moving, size, places[own]);
    }
    CLREG_UNROLL
    for (int own = 0; own < BATCH; ++own)
    {
      const int n = first + own * items;
      if (n < end)
      {
        const JointBin bin = JointBinOf(fixed[own], moved[own].value, bins);
        const int      counts = fixed[own] >= 0 && IsCovered(mask, size, places[own].x, places[own].y, places[own].z);
        if (counts)
        {
          CountBin(shared, bin);
        }
        warped[n] = counts ? (float)bin.cell : CLREG_LEFT_OUT;
        warped[n + count] = moved[own].dx;
        warped[n + 2 * count] = moved[own].dy;
        warped[n + 3 * count] = moved[own].dz;
      }
    }
  }
  MergeCells(shared, histograms + group.y * CLREG_CELLS);
}

// For the other metrics, under one map.
__kernel void
WarpSamples(__global const float * restrict samples,
            int count,
            __global const float * restrict moving,
            __global const float * restrict mask,
            Extent                    size,
            __global const PointMap * maps,
            __global float * restrict selected,
            __global float * restrict warped)
{
  const int n = get_global_id(0);
  if (n >= count)
  {
    return;
  }
  const PointMap         map = maps[0];
  const Point            p = MapPoint(&map, samples[n], samples[n + count], samples[n + 2 * count]);
  const ValueAndGradient sample = SampleWithGradient(moving, size, p);
  selected[n] = IsCovered(mask, size, p.x, p.y, p.z) ? samples[n + 3 * count] : CLREG_LEFT_OUT;
  warped[n] = sample.value;
  warped[n + count] = sample.dx;
  warped[n + 2 * count] = sample.dy;
  warped[n + 3 * count] = sample.dz;
}

// Of two images on one grid: `count` voxels that lie `stride` apart.
__kernel void
CountVoxels(__global const float * fixed,
            __global const float * warped,
            int                    count,
            int                    stride,
            int                    bins,
            __global uint *        histogram,
            __global uint *        next)
{
  __local uint shared[CLREG_CELLS];
  ClearCells(shared, next);
  const int first = ThisGroup().x * CLREG_SAMPLES_PER_BLOCK;
  FOR_EACH_IN_GROUP(step, min(CLREG_SAMPLES_PER_BLOCK, count - first))
  {
    const int n = (first + step) * stride;
    if (fixed[n] >= 0)
    {
      CountBin(shared, JointBinOf(fixed[n], warped[n], bins));
    }
  }
  MergeCells(shared, histogram);
}

__kernel void
LookUpDerivatives(__global const float *       fixed,
                  __global float *             warped,
                  int                          count,
                  int                          bins,
                  __global const float *       derivatives,
                  __global const Information * result)
{
  const int n = get_global_id(0);
  if (n < count)
  {
    warped[n] = VoxelDerivative(derivatives, bins, result->samples, fixed[n], warped[n]);
  }
}

// Leaves the smoothed counts in `b`, their sums and the logarithms of those in `lines`, and the log ratios in `a`.
// Returns the total.
CLREG_INLINE float
FindLogRatios(__global const uint * histogram, __local float * a, __local float * b, __local float * lines)
{
  __local float * logLines = lines + 2 * CLREG_BINS;
#pragma unroll 4
  FOR_EACH_IN_GROUP(cell, CLREG_CELLS)
  {
    a[cell] = histogram[cell];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(cell, CLREG_CELLS)
  {
    b[cell] = SmoothedCell(a, cell);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(line, 2 * CLREG_BINS)
  {
    lines[line] = LineSum(b, line);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const float counted = LineSum(lines, 0);
  FOR_EACH_IN_GROUP(line, 2 * CLREG_BINS)
  {
    logLines[line] = LogOfShare(lines[line], fmax(counted, 1.0F));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(cell, CLREG_CELLS)
  {
    a[cell] = LogOfShare(b[cell], fmax(counted, 1.0F)) - logLines[CLREG_BINS + cell % CLREG_BINS];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return counted;
}

CLREG_INLINE void
SmoothCells(__local const float * table, __local float * smoothed)
{
  FOR_EACH_IN_GROUP(cell, CLREG_CELLS)
  {
    smoothed[cell] = SmoothedCell(table, cell);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void
EvaluateInformation(__global const uint *  histograms,
                    int                    bins,
                    __global float *       derivatives,
                    __global Information * results)
{
  __local float a[CLREG_CELLS];
  __local float b[CLREG_CELLS];
  __local float lines[4 * CLREG_BINS];
  __local float entropies[CLREG_BINS];
  const int     map = ThisGroup().y;
  const float   counted = FindLogRatios(histograms + map * CLREG_CELLS, a, b, lines);
  const float   total = fmax(counted, 1.0F);
  FOR_EACH_IN_GROUP(cell, CLREG_CELLS)
  {
    b[cell] *= -LogOfShare(b[cell], total);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(row, CLREG_BINS)
  {
    entropies[row] = LineSum(b, row);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  SmoothCells(a, b);
  FOR_EACH_IN_GROUP(cell, CLREG_CELLS)
  {
    derivatives[map * CLREG_CELLS + cell] = InformationDerivative(b, cell, total, bins);
  }
  if (get_local_id(0) == 0)
  {
    results[map] = InformationFrom(lines, lines + 2 * CLREG_BINS, LineSum(entropies, 0), counted);
  }
}

// The gradient by the twelve entries of the map, as one partial sum for each block of samples. Each group evaluates
// its histogram for itself, which takes less time than another launch.
__kernel void
SumMapGradient(__global const float * restrict samples,
               int count,
               __global const float * restrict warped,
               __global const uint * restrict histograms,
               int bins,
               __global float * restrict partials)
{
  __local float shared[12 * MOST_ITEMS];
  __local float lanes[12 * LANES];
  const Extent  group = ThisGroup();
  const int     items = get_local_size(0);
  const int     end = min((group.x + 1) * CLREG_SAMPLES_PER_BLOCK, count);
  warped += (size_t)group.y * 4 * count;

  __local float * logRatios = shared + CLREG_CELLS;
  float           total = 1;
  if (histograms)
  {
    total = fmax(FindLogRatios(histograms + group.y * CLREG_CELLS, shared, logRatios, lanes), 1.0F);
    SmoothCells(shared, logRatios);
  }
  float4 sums[3] = { (float4)0, (float4)0, (float4)0 };
  for (int first = group.x * CLREG_SAMPLES_PER_BLOCK + get_local_id(0); first < end; first += BATCH * items)
  {
    CLREG_UNROLL
    for (int own = 0; own < BATCH; ++own)
    {
      const int   n = min(first + own * items, end - 1);
      const float stored = warped[n];
      const float derivative =
        histograms ? InformationDerivative(logRatios, (int)fmax(stored, 0.0F), total, bins) : stored;
      const int    counts = (first + own * items < end) & (!histograms | (stored >= 0));
      const float4 point =
        (counts ? derivative : 0) * (float4)(samples[n], samples[n + count], samples[n + 2 * count], 1);
      CLREG_UNROLL
      for (int axis = 0; axis < 3; ++axis)
      {
        sums[axis] += warped[n + (axis + 1) * count] * point;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  CLREG_UNROLL
  for (int axis = 0; axis < 3; ++axis)
  {
    vstore4(sums[axis], 3 * get_local_id(0) + axis, shared);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(lane, 12 * LANES)
  {
    float sum = 0;
    for (int n = lane; n < 12 * items; n += 12 * LANES)
    {
      sum += shared[n];
    }
    lanes[lane] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int blocks = (count + CLREG_SAMPLES_PER_BLOCK - 1) / CLREG_SAMPLES_PER_BLOCK;
  FOR_EACH_IN_GROUP(entry, 12)
  {
    float sum = 0;
    for (int lane = 0; lane < LANES; ++lane)
    {
      sum += lanes[12 * lane + entry];
    }
    partials[(group.y * blocks + group.x) * 12 + entry] = sum;
  }
}
