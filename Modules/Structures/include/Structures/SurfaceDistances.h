#pragma once

#include "Compute/Executor.h"
#include "clregStructures.h"

namespace clreg
{
/** From each surface voxel of `a` to the nearest of `b`, and then the other way round. Neither may be empty. The
 * distance transforms cover only the box around the two, which must have fewer than 2^31 voxels. */
std::vector<float>
SurfaceDistances(const Executor & executor, const Runs & a, const Runs & b, const Index & size, const Vector & spacing);
} // namespace clreg
