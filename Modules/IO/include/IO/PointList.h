#pragma once

#include "clregGeometry.h"

#include <iosfwd>
#include <string>
#include <vector>

namespace clreg
{
/** As ReadRows does, with the columns x, y and z. */
std::vector<Vector>
ReadPoints(std::istream & text, int dimension, const std::string & name);

/** The same for the corners of boxes, whose columns are x0, y0, [z0,] x1, y1[, z1]. */
std::vector<std::array<Vector, 2>>
ReadBoxes(std::istream & text, int dimension, const std::string & name);

void
WritePoints(std::ostream & text, const std::vector<Vector> & points, int dimension);
} // namespace clreg
