#pragma once

#include "clregGeometry.h"

#include <optional>
#include <string>
#include <vector>

namespace clreg
{
/** In LPS, from a plain list or a file of elastix's or 3D Slicer's. `grid` is for voxel indices. */
std::vector<Vector>
ReadPointFile(const std::string & path, int dimension, const std::optional<AffineMap> & grid);
} // namespace clreg
