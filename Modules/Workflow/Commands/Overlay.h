#pragma once

#include "IO/ImageFile.h"
#include "clregDetection.h"

namespace clreg
{
/** The highest values along z. */
std::vector<float>
Projected(const Image & image);

/** A blank 2-D colour picture, with a pixel for each column of the image. */
Image
CanvasFor(const Image & image);

/** Draws the scalar image in grey, a 3-D one as the highest value of each column, and the cells as circles. */
void
DrawCells(const Image & image, const std::vector<Cell> & cells, const Image & canvas);
} // namespace clreg
