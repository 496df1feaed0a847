// Where a work-item or a work-group stands. Device code only.
// A launch may be split with global offsets, which get_group_id ignores, so everything derives from global ids.
#include "Batched.h"
#include "Portable.h"

CLREG_INLINE size_t
CountOf(Extent size)
{
  return (size_t)size.x * size.y * size.z;
}

CLREG_INLINE size_t
OffsetOf(Extent size, int x, int y, int z)
{
  return ((size_t)z * size.y + y) * size.x + x;
}

// Along z, a caller in a batch starts at `batchSlice`, which only a kernel itself knows.
#ifndef CLREG_BATCHED
#  define batchSlice 0
#endif
#define ThisItem() ItemFrom(batchSlice)
#define ThisGroup() GroupFrom(batchSlice) // For launches by OverGroups.

CLREG_INLINE Extent
ItemFrom(int slice)
{
  const Extent item = { (int)get_global_id(0), (int)get_global_id(1), (int)get_global_id(2) - slice };
  return item;
}

CLREG_INLINE Extent
GroupFrom(int slice)
{
  const Extent group = { (int)(get_global_id(0) / get_local_size(0)), (int)get_global_id(1),
                         (int)get_global_id(2) - slice };
  return group;
}

CLREG_INLINE int
IsBeyond(Extent item, Extent size)
{
  return item.x >= size.x || item.y >= size.y || item.z >= size.z;
}

// Shares `count` pieces of work among a group's items, however many the device allows.
#define FOR_EACH_IN_GROUP(index, count) for (int index = get_local_id(0); index < (count); index += get_local_size(0))
