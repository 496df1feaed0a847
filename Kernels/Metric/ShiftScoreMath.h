// How well edges match under each shift of a lattice (Ofverstedt, Lindblad and Sladoje, arXiv 2110.10156).
#ifndef clregShiftScoreMath_h
#define clregShiftScoreMath_h
#include "Portable.h"
CLREG_NAMESPACE_BEGIN

// A cell's edges are a symmetric tensor with no trace, in an orthonormal basis whose first two entries lie in the xy
// plane. The moving image has a plane for the squared length of that tensor, and then one for each entry.
#define CLREG_TENSOR_ENTRIES 5
#define CLREG_TENSOR_ENTRIES_IN_A_PLANE 2

CLREG_STRUCT(EdgeCell)
{
  float tensor[CLREG_TENSOR_ENTRIES];
  float square;
  int   offset; // Of the moving cell that it meets under the first shift.
};

CLREG_STRUCT(ShiftRule)
{
  Extent size; // Of the moving image's planes.
  Extent shifts;
  int    entries;
};

// Adds to the sum of products, and to the variance that this has by chance.
CLREG_INLINE void
MatchCell(
  const EdgeCell * cell, CLREG_GLOBAL const float * moving, Offset plane, int entries, float * sum, float * variance)
{
  float product = 0;
  CLREG_UNROLL
  for (int entry = 0; entry < entries; ++entry)
  {
    product += cell->tensor[entry] * moving[cell->offset + (entry + 1) * plane];
  }
  *sum += product;
  *variance += cell->square * moving[cell->offset];
}

CLREG_NAMESPACE_END
#endif
