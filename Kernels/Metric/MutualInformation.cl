// Mutual information of sparse samples under several linear maps at once; a group's y is its map.
// `samples` is four planes of `count` floats: x, y, z and the fixed value.
// `warped` is, for each map, four planes: the sample's cell or CLREG_LEFT_OUT, and the moving image's derivative. For a
// metric with no table of `derivatives`, the first plane is its derivative.
#include "Chain.h"
#include "Indexing.h"
#include "InformationMath.h"
#include "Interpolation.h"

#define MOST_ITEMS 256 // In a group.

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

CLREG_INLINE void
ClearCells(__local uint * shared)
{
  FOR_EACH_IN_GROUP(cell, CLREG_CELLS)
  {
    shared[cell] = 0;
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
               __global uint * histograms)
{
  __local uint shared[CLREG_CELLS];
  ClearCells(shared);
  const Extent   group = ThisGroup();
  const PointMap map = maps[group.y];
  const int      first = group.x * CLREG_SAMPLES_PER_BLOCK;
  warped += (size_t)group.y * 4 * count;
  FOR_EACH_IN_GROUP(step, min(CLREG_SAMPLES_PER_BLOCK, count - first))
  {
    const int              n = first + step;
    const float            fixed = samples[n + 3 * count];
    const Point            p = MapPoint(&map, samples[n], samples[n + count], samples[n + 2 * count]);
    const ValueAndGradient sample = SampleWithGradient(moving, size, p);
    const JointBin         bin = JointBinOf(fixed, sample.value, bins);
    const int              counts = fixed >= 0 && IsCovered(mask, size, p.x, p.y, p.z);
    if (counts)
    {
      CountBin(shared, bin);
    }
    warped[n] = counts ? (float)bin.cell : CLREG_LEFT_OUT;
    warped[n + count] = sample.dx;
    warped[n + 2 * count] = sample.dy;
    warped[n + 3 * count] = sample.dz;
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
            __global uint *        histogram)
{
  __local uint shared[CLREG_CELLS];
  ClearCells(shared);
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

// Leaves the histogram empty for the next count.
__kernel void
EvaluateInformation(__global uint * histograms, int bins, __global float * derivatives, __global Information * results)
{
  __local float a[CLREG_CELLS];
  __local float b[CLREG_CELLS];
  __local float lines[2 * CLREG_BINS];
  __local float logLines[2 * CLREG_BINS];
  __local float entropies[CLREG_BINS];
  const int     map = ThisGroup().y;

  FOR_EACH_IN_GROUP(cell, CLREG_CELLS)
  {
    a[cell] = histograms[map * CLREG_CELLS + cell];
    histograms[map * CLREG_CELLS + cell] = 0;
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
  const float total = fmax(counted, 1.0F);
  FOR_EACH_IN_GROUP(line, 2 * CLREG_BINS)
  {
    logLines[line] = LogOfShare(lines[line], total);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(cell, CLREG_CELLS)
  {
    const float logShare = LogOfShare(b[cell], total);
    a[cell] = logShare - logLines[CLREG_BINS + cell % CLREG_BINS];
    b[cell] *= -logShare;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(row, CLREG_BINS)
  {
    entropies[row] = LineSum(b, row);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(cell, CLREG_CELLS)
  {
    b[cell] = SmoothedCell(a, cell);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_IN_GROUP(cell, CLREG_CELLS)
  {
    derivatives[map * CLREG_CELLS + cell] = InformationDerivative(b, cell, total, bins);
  }
  if (get_local_id(0) == 0)
  {
    results[map] = InformationFrom(lines, logLines, LineSum(entropies, 0), counted);
  }
}

// The gradient by the twelve entries of the map, as one partial sum for each block of samples.
__kernel void
SumMapGradient(__global const float * restrict samples,
               int count,
               __global const float * restrict warped,
               __global const float * restrict derivatives,
               __global float * restrict partials)
{
  __local float shared[12][MOST_ITEMS];
  const Extent  group = ThisGroup();
  const int     item = get_local_id(0);
  const int     first = group.x * CLREG_SAMPLES_PER_BLOCK;
  warped += (size_t)group.y * 4 * count;

  float4 sums[3] = { (float4)0, (float4)0, (float4)0 };
  FOR_EACH_IN_GROUP(step, min(CLREG_SAMPLES_PER_BLOCK, count - first))
  {
    const int    n = first + step;
    const float  derivative = SampleDerivative(derivatives ? derivatives + group.y * CLREG_CELLS : 0, warped[n]);
    const float4 point = derivative * (float4)(samples[n], samples[n + count], samples[n + 2 * count], 1);
    CLREG_UNROLL
    for (int axis = 0; axis < 3; ++axis)
    {
      sums[axis] += warped[n + (axis + 1) * count] * point;
    }
  }
  CLREG_UNROLL
  for (int axis = 0; axis < 3; ++axis)
  {
    shared[4 * axis][item] = sums[axis].x;
    shared[4 * axis + 1][item] = sums[axis].y;
    shared[4 * axis + 2][item] = sums[axis].z;
    shared[4 * axis + 3][item] = sums[axis].w;
  }
  for (int distance = get_local_size(0) / 2; distance > 0; distance /= 2)
  {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < distance)
    {
      CLREG_UNROLL
      for (int entry = 0; entry < 12; ++entry)
      {
        shared[entry][item] += shared[entry][item + distance];
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const int blocks = (count + CLREG_SAMPLES_PER_BLOCK - 1) / CLREG_SAMPLES_PER_BLOCK;
  FOR_EACH_IN_GROUP(entry, 12)
  {
    partials[(group.y * blocks + group.x) * 12 + entry] = shared[entry][0];
  }
}
