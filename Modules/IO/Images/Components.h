#pragma once

#include "IO/ImageFile.h"

namespace clreg
{
/** Writes a table's columns as rows. */
void
Transpose(const void * table, std::size_t rows, std::size_t columns, PixelType type, void * transposed);

void
SwapBytes(void * values, std::size_t count, PixelType type);

/** Exchanges two components of each voxel, in place. */
void
SwapComponents(const Image & image, int first, int second);

/** A copy in floating point, with vectors or tensors taken through the map's matrix. */
Image
InOtherAxes(const Image & image, const AffineMap & map);
} // namespace clreg
