#pragma once

#include "Images/Thinned.h"

namespace clreg
{
/** 1 for each voxel well inside a blank surround whose rim is made of a few planes and a circle, and 0 for the others.
 * Empty if there is no such rim. Values within `tolerance` of `blank` are blank. */
std::vector<float>
ApertureOf(const Thinned & image, float blank, float tolerance);
} // namespace clreg
