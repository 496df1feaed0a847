// The bodies of kernels that Compute/Voxels.h launches. `call` may use the name `voxel`. Device code only.
#include "Indexing.h"
#include "Voxel.h"

#define AT_THIS_VOXEL(size, call)                                       \
  const Extent at = ThisItem();                                         \
  if (!IsBeyond(at, size))                                              \
  {                                                                     \
    const Voxel voxel = { at, size, OffsetOf(size, at.x, at.y, at.z) }; \
    call;                                                               \
  }

// Each group takes `span` voxels, and writes its Summands to `parts`.
#define SUM_OVER_VOXELS(size, span, parts, call)                                             \
  __local float shared[5 * 256];                                                             \
  Summands      own = SummandsOf(0, 0, 0);                                                   \
  const int     firstOffset = ThisGroup().x * span;                                          \
  FOR_EACH_IN_GROUP(step, min(span, (int)CountOf(size) - firstOffset))                       \
  {                                                                                          \
    const int   row = (firstOffset + step) / size.x;                                         \
    const Voxel voxel = { { firstOffset + step - row * size.x, row % size.y, row / size.y }, \
                          size,                                                              \
                          firstOffset + step };                                              \
    own = Combined(own, call);                                                               \
  }                                                                                          \
  SumOverGroup(own, shared, parts + 5 * ThisGroup().x)

CLREG_INLINE void
SumOverGroup(Summands own, __local float * shared, __global float * part)
{
  __local float * mine = shared + 5 * get_local_id(0);
  mine[0] = own.first;
  mine[1] = own.second;
  mine[2] = own.third;
  mine[3] = own.highest;
  mine[4] = own.lowest;
  for (int distance = get_local_size(0) / 2; distance > 0; distance /= 2)
  {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < distance)
    {
      __local const float * other = mine + 5 * distance;
      mine[0] += other[0];
      mine[1] += other[1];
      mine[2] += other[2];
      mine[3] = fmax(mine[3], other[3]);
      mine[4] = fmin(mine[4], other[4]);
    }
  }
  for (int n = 0; n < 5 && get_local_id(0) == 0; ++n)
  {
    part[n] = mine[n];
  }
}
