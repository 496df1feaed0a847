#pragma once

#include "IO/PointFile.h"

namespace clreg
{
/** The places of two lists' points, in pairs: by their names if the lists share any, and else in order. */
std::pair<std::vector<Vector>, std::vector<Vector>>
PairedLandmarks(const std::string &        fixedName,
                PointSet                   fixed,
                const std::string &        movingName,
                PointSet                   moving,
                std::vector<std::string> & warnings);
} // namespace clreg
