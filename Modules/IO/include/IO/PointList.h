#pragma once

#include "IO/PointFile.h"

#include <iosfwd>
#include <string>
#include <vector>

namespace clreg
{
/** As ReadTable does, with a column for each of the `axes`. A row of totals is refused. */
PointSet
ReadPoints(const std::string & text,
           int                 dimension,
           const std::string & name,
           const std::string & axes = "xyz",
           bool                pixelsAreMillimetres = false);

/** The same for the corners of boxes, whose columns are x0, y0, [z0,] x1, y1[, z1]. */
std::vector<std::array<Vector, 2>>
ReadBoxes(std::istream & text, int dimension, const std::string & name);
} // namespace clreg
