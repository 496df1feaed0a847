// Fetches the voxels around a point. Device code only. PIXEL is the buffer's type, and OFFSET can count its voxels.
#include "InterpolationMath.h"

#ifndef PIXEL
#  define PIXEL float
#endif
#ifndef OFFSET
#  define OFFSET int
#endif

typedef struct
{
  OFFSET offset, stepX, stepY, stepZ;
  Point  fraction; // Outside [0, 1] beyond the edge voxels.
} Cell;

CLREG_INLINE Cell
CellAt(IndexBox box, Point p)
{
  const OFFSET width = box.last.x - box.first.x + 1;
  const OFFSET slice = width * (box.last.y - box.first.y + 1);
  const Real   x = LowerNeighbour(p.x, box.first.x, box.last.x);
  const Real   y = LowerNeighbour(p.y, box.first.y, box.last.y);
  const Real   z = LowerNeighbour(p.z, box.first.z, box.last.z);

  Cell cell;
  cell.offset = ((int)z - box.first.z) * slice + ((int)y - box.first.y) * width + ((int)x - box.first.x);
  cell.stepX = box.last.x > box.first.x ? 1 : 0;
  cell.stepY = box.last.y > box.first.y ? width : 0;
  cell.stepZ = box.last.z > box.first.z ? slice : 0;
  cell.fraction.x = p.x - x;
  cell.fraction.y = p.y - y;
  cell.fraction.z = p.z - z;
  return cell;
}

CLREG_INLINE Corners
CornersOf(__global const PIXEL * image, Cell cell)
{
  __global const PIXEL * low = image + cell.offset;
  __global const PIXEL * high = low + cell.stepZ;
  const Corners          corners = { low[0],  low[cell.stepX],  low[cell.stepY],  low[cell.stepY + cell.stepX],
                                     high[0], high[cell.stepX], high[cell.stepY], high[cell.stepY + cell.stepX] };
  return corners;
}

CLREG_INLINE ValueAndGradient
SampleWithGradient(__global const PIXEL * image, Extent size, Point p)
{
  const Cell cell = CellAt(WholeBox(size), p);
  return TrilinearWithGradient(CornersOf(image, cell), cell.fraction.x, cell.fraction.y, cell.fraction.z);
}
