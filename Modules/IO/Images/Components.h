#pragma once

#include "IO/ImageFile.h"

namespace clreg
{
/** Writes a table's columns as rows. */
void
Transpose(const void * table, std::size_t rows, std::size_t columns, PixelType type, void * transposed);

void
SwapBytes(void * values, std::size_t count, PixelType type);

/** A copy with these components of each voxel. */
Image
WithComponents(const Image & image, const std::vector<int> & kept);

/** From whole matrices, or their upper triangles with or without a confidence in front. */
Image
TensorsOf(const Image & matrices);

/** May change pixels of doubles in place. Unless a type is given, it is a float that holds the stored values. */
Image
Rescaled(const Image & image, double slope, double intercept, std::optional<PixelType> type = {});

/** Through one table, or through three to colours. Their first entry is for the value `first`. */
Image
LookedUp(const Image & image, const std::vector<std::vector<double>> & tables, double first, PixelType type);

/** A copy in floating point, with vectors or tensors taken through the map's matrix. */
Image
InOtherAxes(const Image & image, const AffineMap & map);
} // namespace clreg
