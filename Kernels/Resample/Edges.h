// What lies beyond an axis's ends.
#ifndef clregEdges_h
#define clregEdges_h
#include "Portable.h"
CLREG_NAMESPACE_BEGIN

enum
{
  RepeatedEdges,
  MirroredEdges, // About the edge voxels' centres.
  ZeroEdges      // For indexing, as RepeatedEdges.
};

CLREG_INLINE int
IndexWithin(int index, int length, int edges)
{
  const int last = length - 1;
  if (edges != MirroredEdges || last == 0)
  {
    return index < 0 ? 0 : index > last ? last : index;
  }
  while (index < 0 || index > last)
  {
    index = index < 0 ? -index : 2 * last - index;
  }
  return index;
}

CLREG_NAMESPACE_END
#endif
