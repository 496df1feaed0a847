// Where a work-item or a work-group stands. Device code only.
// A launch may be split with global offsets, which get_group_id ignores, so everything derives from global ids.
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

CLREG_INLINE Extent
ThisItem(void)
{
  const Extent item = { (int)get_global_id(0), (int)get_global_id(1), (int)get_global_id(2) };
  return item;
}

CLREG_INLINE int
IsBeyond(Extent item, Extent size)
{
  return item.x >= size.x || item.y >= size.y || item.z >= size.z;
}

// For launches by OverGroups.
CLREG_INLINE Extent
ThisGroup(void)
{
  const Extent group = { (int)(get_global_id(0) / get_local_size(0)), (int)get_global_id(1), (int)get_global_id(2) };
  return group;
}

// Shares `count` pieces of work among a group's items, however many the device allows.
#define FOR_EACH_IN_GROUP(index, count) for (int index = get_local_id(0); index < (count); index += get_local_size(0))
