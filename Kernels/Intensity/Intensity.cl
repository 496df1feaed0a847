// Pointwise changes and summaries of float images.
#include "Indexing.h"
#include "IntensityMath.h"

#define MOST_ITEMS 256 // In a group.

// `type` is a PixelType. One kernel serves them all, since memory is its limit and each program costs a load.
__kernel void
ToFloat(__global const uchar * pixels, int type, __global float * output, int count)
{
  const size_t n = get_global_id(0);
  if (n >= (size_t)count)
  {
    return;
  }
#define READ_AS(code, Type)                         \
  case code:                                        \
    output[n] = ((__global const Type *)pixels)[n]; \
    break;
  switch (type)
  {
    READ_AS(0, uchar)
    READ_AS(1, char)
    READ_AS(2, ushort)
    READ_AS(3, short)
    READ_AS(4, uint)
    READ_AS(5, int)
    READ_AS(6, ulong)
    READ_AS(7, long)
    READ_AS(8, float)
#ifdef cl_khr_fp64
    READ_AS(9, double)
#endif
  }
}

__kernel void
ChangeValues(__global const float * input,
             __global const float * factors,
             __global float *       output,
             int                    count,
             int                    operation,
             float                  a,
             float                  b)
{
  const size_t n = get_global_id(0);
  if (n < (size_t)count)
  {
    output[n] = ChangeValue(operation, input[n], a, b) * (factors ? factors[n] : 1.0F);
  }
}

// One summary for each `span` voxels.
__kernel void
Summarize(
  __global const float * values, __global const float * mask, Extent size, int span, __global Summary * summaries)
{
  __local Summary shared[MOST_ITEMS];
  const int       item = get_local_id(0);
  const int       first = ThisGroup().x * span;
  Summary         own = EmptySummary(size);
  FOR_EACH_IN_GROUP(step, min(span, (int)CountOf(size) - first))
  {
    const int   n = first + step;
    const float value = values[n];
    if (IsFinite(value) && (!mask || mask[n] > 0))
    {
      const int     row = n / size.x;
      const Extent  at = { n - row * size.x, row % size.y, row / size.y };
      const Summary voxel = { value, value, value, 1, at, at };
      own = MergeSummaries(own, voxel);
    }
  }
  shared[item] = own;
  for (int distance = get_local_size(0) / 2; distance > 0; distance /= 2)
  {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < distance)
    {
      shared[item] = MergeSummaries(shared[item], shared[item + distance]);
    }
  }
  if (item == 0)
  {
    summaries[ThisGroup().x] = shared[0];
  }
}
