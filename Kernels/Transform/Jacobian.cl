// Built for one case: a field of PIXEL in, and OUTPUT out.
#include "Indexing.h"
#include "JacobianMath.h"

// The output's first voxel is the field's `start`.
__kernel void
JacobianDeterminant(__global const PIXEL * restrict field,
                    int      components,
                    Extent   fieldSize,
                    PointMap toSpace,
                    Real     edgeWeight,
                    __global OUTPUT * restrict output,
                    Extent start,
                    Extent size)
{
  const Extent at = ThisItem();
  if (!IsBeyond(at, size))
  {
    const Extent inField = { start.x + at.x, start.y + at.y, start.z + at.z };
    output[OffsetOf(size, at.x, at.y, at.z)] =
      DeterminantAt(field, components, fieldSize, inField, &toSpace, edgeWeight);
  }
}
