#pragma once

#include "Compute/Executor.h"
#include "IO/ImageFile.h"
#include "clregChain.h"

// From images to what a page shows of them.
namespace clreg
{
/** The voxel axis that lies nearest to each world axis. */
Index
NearestAxes(const AffineMap & indexToWorld);

/** As floats on the grid, with NaN beyond the image. */
Image
Sampled(const Executor & executor, const Image & image, const Chain & chain, const Image & grid);

/** From floats to bytes, through one window. The lowest value, often padding, does not widen it. */
void
ToGreys(const Executor & executor, const std::vector<Image *> & slices);
} // namespace clreg
