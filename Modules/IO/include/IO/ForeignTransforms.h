#pragma once

#include "IO/ImageFile.h"

// Other programs' forms of a map from fixed to moving points in LPS, or of its displacements on the fixed grid.
namespace clreg
{
std::string
FlirtText(const AffineMap & map, const Image & fixed, const Image & moving);

Image
FnirtField(const Image & displacements, const Image & moving);

std::string
LtaText(const AffineMap &   map,
        const Image &       fixed,
        const std::string & fixedName,
        const Image &       moving,
        const std::string & movingName);

std::string
NiftyRegText(const AffineMap & map);

Image
NiftyRegField(const Image & displacements);
} // namespace clreg
